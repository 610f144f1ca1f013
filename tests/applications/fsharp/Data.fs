/// Formatting, records, unions, collections and recursion.
module Data

open System
open System.Collections.Generic

[<Measure>]
type m

type Person = { Name: string; Age: int; Tags: string list; Boss: Person option }

[<Struct>]
type Point = { X: float; Y: float }

type Shape =
    | Circle of radius: float
    | Rectangle of width: float * height: float
    | Empty

type Tree<'T> =
    | Leaf
    | Node of Tree<'T> * 'T * Tree<'T>

type Colour =
    | Red = 1
    | Green = 2

exception Overdrawn of account: string * amount: decimal

type IGreeter =
    abstract Greet: string -> string

let formats () =
    printfn "%d %5d %-5d| %05d %+d %x %X %o %B" 1 2 3 4 5 255 255 8 5
    printfn "%f %.2f %8.3f %e %g %M" 1.5 Math.PI 2.0 12345.678 0.0001 1.10m
    printfn "%s %10s %-10s| %c %b %O %%" "a" "b" "c" 'd' true (TimeSpan.FromMinutes 90.0)
    printfn "%d %u %d %d %A" 1L 2UL 3uy -4s (2I ** 100)
    printfn "%*d %a %t" 6 42 (fun writer (n: int) -> writer.Write(n + 1)) 1 (fun writer -> writer.Write "t")
    let partial = sprintf "%s=%d;%s=%.1f" "a" 1
    let distance = 3.0<m> * 2.0
    printfn $"""{partial "b" 2.25} %0.2f{distance} {[ 1; 2 ]} {1234.5:N1} {Colour.Green}"""
    let text = Text.StringBuilder()
    Printf.bprintf text "%i-%i" 1 2
    Printf.kprintf (printfn "[%s]") "%O" text

let structures () =
    let ada = { Name = "Ada"; Age = 36; Tags = [ "maths"; "engines" ]; Boss = None }
    let bob = { ada with Name = "Bob"; Boss = Some ada }
    printfn "%A\n%O" bob { X = 1.0; Y = -2.5 }
    printfn "%A" [ Circle 1.0; Rectangle(2.0, 3.0); Empty ]
    printfn "%A" (1, "two", 3.0, struct (4, '5'), [| Some 6; None |], ValueSome 7L, (Ok 8: Result<int, string>))
    printfn "%A %A" {| Id = 1; Point = { X = 0.0; Y = 0.0 } |} (array2D [ [ 1; 2 ]; [ 3; 4 ] ])
    printfn "%A %A %A" (Map [ "a", 1; "b", 2 ]) (set [ 3; 1; 2 ]) (Seq.initInfinite id)
    printfn "%b %b %d %b" (ada = { ada with Age = 36 }) (ada < bob) (compare Empty (Circle 2.0)) (hash ada = hash { ada with Age = 36 })

let rec insert value tree =
    match tree with
    | Leaf -> Node(Leaf, value, Leaf)
    | Node(left, here, right) when value < here -> Node(insert value left, here, right)
    | Node(left, here, right) -> Node(left, here, insert value right)

let rec inOrder tree =
    seq {
        match tree with
        | Leaf -> ()
        | Node(left, value, right) ->
            yield! inOrder left
            yield value
            yield! inOrder right
    }

let (|Even|Odd|) n = if n % 2 = 0 then Even else Odd

let (|Number|_|) (text: string) =
    match Int32.TryParse text with
    | true, n -> Some n
    | _ -> None

let inline total items = List.fold (+) LanguagePrimitives.GenericZero items

let sequences () =
    let tree = List.fold (fun tree value -> insert value tree) Leaf [ "pear"; "fig"; "quince"; "apple" ]
    printfn "%A\n%s" tree (inOrder tree |> String.concat ",")
    let fibonacci = Seq.unfold (fun (a, b) -> Some(a, (b, a + b))) (0L, 1L) |> Seq.cache
    fibonacci |> Seq.filter (fun n -> n % 2L = 0L) |> Seq.take 8 |> Seq.pairwise |> Seq.toList |> printfn "%A"
    [ 1..20 ] |> List.groupBy (function Even -> "even" | Odd -> "odd") |> List.map (fun (key, all) -> key, List.sum all) |> printfn "%A"
    [| "3"; "x"; "1" |] |> Array.choose (function Number n -> Some n | _ -> None) |> Array.sortDescending |> printfn "%A"
    Array.Parallel.map (fun n -> n * n) [| 1..1000 |] |> Array.chunkBySize 400 |> Array.map Array.sum |> printfn "%A"
    "the quick the lazy the end".Split ' ' |> Seq.countBy id |> Map.ofSeq |> Map.iter (printf "%s:%d ")
    let seen = Dictionary<Shape * int, string>(HashIdentity.Structural)
    seen[(Circle 1.0, 2)] <- "found"
    printfn "%s %d %.1f %A" seen[(Circle 1.0, 2)] (total [ 1; 2 ]) (total [ 1.5; 2.0 ]) [| 0..9 |].[2..4]
    query {
        for n in [ 5; 3; 8; 1 ] do
        where (n > 1)
        sortBy n
        select (n * 10)
    }
    |> Seq.toList
    |> printfn "%A"

let rec isEven n = if n = 0 then true else isOdd (n - 1)
and isOdd n = if n = 0 then false else isEven (n - 1)

let rec sumTo n next = if n = 0L then next 0L else sumTo (n - 1L) (fun total -> next (total + n))

let recursion () = printfn "%b %d" (isEven 10_000_001) (sumTo 2_000_000L id)

let failures () =
    let attempts: (unit -> unit) list =
        [ fun () -> raise (Overdrawn("savings", 1.5m))
          fun () -> failwithf "code %d" 7
          fun () -> List.head [] |> ignore
          fun () -> Map.find 1 Map.empty |> ignore
          fun () -> Checked.(+) Int32.MaxValue (int "1") |> ignore
          fun () -> Option.get None |> ignore
          fun () -> unbox<string> (box 1) |> ignore ]
    for attempt in attempts do
        try
            use _ = { new IDisposable with member _.Dispose() = printf "disposed, " }
            attempt ()
        with
        | Overdrawn(account, amount) as error -> printfn "%s %M %s" account amount error.Message
        | Failure message -> printfn "%s" message
        | error -> printfn "%s: %s" (error.GetType().Name) error.Message
    let greeter = { new IGreeter with member _.Greet name = "hello " + name }
    printfn "%s" (lazy (greeter.Greet "F#")).Value
