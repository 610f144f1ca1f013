using Kiln;

// It would hear nothing, since every event source is off.
[assembly: Refuses("System.Diagnostics.Tracing.EventListener", "event tracing", ".ctor")]
