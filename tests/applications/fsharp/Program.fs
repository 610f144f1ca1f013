module Program

[<EntryPoint>]
let main _ =
    Data.formats ()
    Data.structures ()
    Data.sequences ()
    Data.recursion ()
    Data.failures ()
    Effects.tasks ()
    Effects.workflows ()
    Effects.quotations ()
    Effects.reflection ()
    0
