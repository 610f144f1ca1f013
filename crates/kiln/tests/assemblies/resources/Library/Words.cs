using System.Globalization;
using System.Resources;

[assembly: NeutralResourcesLanguage("fr", UltimateResourceFallbackLocation.Satellite)]

namespace Library;

public static class Words
{
    public static string Yes(CultureInfo culture) => new ResourceManager(typeof(Words)).GetString("Yes", culture);
}
