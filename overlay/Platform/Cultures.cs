using System;

namespace Kiln;

/// <summary>The same settings, but ICU is not loaded here: the runtime loads it at the first call that needs it.</summary>
[Replaces("System.Globalization.GlobalizationMode+Settings", "System.Private.CoreLib")]
public static class GlobalizationSettings
{
    [Named(".cctor")]
    public static void Initialize() { }

    public static bool get_Invariant() => Values.Invariant;

    public static bool get_PredefinedCulturesOnly() => Values.PredefinedCulturesOnly;

    private static class Values
    {
        public static readonly bool Invariant = AppContextConfigHelper.GetBooleanConfig(
            "System.Globalization.Invariant", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", false);

        public static readonly bool PredefinedCulturesOnly = AppContextConfigHelper.GetBooleanConfig(
            "System.Globalization.PredefinedCulturesOnly", "DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY", Invariant);

        static Values()
        {
            if (!Invariant && Intrinsics.RuntimeOption("System.Globalization.AppLocalIcu") is not null)
                Helpers.Refuse("the option System.Globalization.AppLocalIcu");
        }
    }
}
