// A culture gives the date formats to a program that only names their type, and uses no dates.
using System.Globalization;

IFormatProvider provider = CultureInfo.InvariantCulture;
foreach (Type type in new[] { typeof(NumberFormatInfo), typeof(DateTimeFormatInfo), typeof(string) })
    Console.WriteLine(provider.GetFormat(type)?.GetType().Name ?? "none");
