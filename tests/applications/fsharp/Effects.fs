/// Tasks, async workflows, agents, events, quotations and reflection.
module Effects

open System
open System.Threading
open System.Threading.Tasks
open Microsoft.FSharp.Linq.RuntimeHelpers
open Microsoft.FSharp.Quotations
open Microsoft.FSharp.Reflection
open Data

let square n =
    task {
        do! Task.Yield()
        return n * n
    }

let tasks () =
    task {
        let mutable total = 0
        for n in 1..10 do
            let! value = square n
            total <- total + value
        let! all = Task.WhenAll [ square 2; backgroundTask { return! square 3 } ]
        let! quick = ValueTask<string> "quick"
        use _ = { new IAsyncDisposable with member _.DisposeAsync() = ValueTask(task { printfn "disposed" }) }
        try
            try
                do! Task.Delay 1
                invalidOp "late"
            finally
                printfn "finally"
        with :? InvalidOperationException as error ->
            printfn "%d %A %s %s" total all quick error.Message
    }
    |> _.Wait()

type Message =
    | Add of int
    | Total of AsyncReplyChannel<int>

let workflows () =
    let slow n =
        async {
            do! Async.Sleep 1
            return! square n |> Async.AwaitTask
        }
    [ 1..5 ] |> List.map slow |> Async.Parallel |> Async.RunSynchronously |> printfn "%A"
    let rec countDown n = async { if n = 0 then return "landed" else return! countDown (n - 1) }
    countDown 200_000 |> Async.RunSynchronously |> printfn "%s"
    match async { return failwith "broken" } |> Async.Catch |> Async.RunSynchronously with
    | Choice1Of2() -> ()
    | Choice2Of2 error -> printfn "%s" error.Message
    use source = new CancellationTokenSource()
    let waiting = Async.StartAsTask(Async.Sleep 100_000, cancellationToken = source.Token)
    source.Cancel()
    Task.WhenAny(waiting).Result.Status |> printfn "%A"
    let agent =
        MailboxProcessor.Start(fun inbox ->
            let rec serve total =
                async {
                    match! inbox.Receive() with
                    | Add n -> return! serve (total + n)
                    | Total reply -> reply.Reply total
                }
            serve 0)
    List.iter (Add >> agent.Post) [ 1..100 ]
    agent.PostAndReply Total |> printfn "%d"
    let ticks = Event<int>()
    ticks.Publish |> Observable.scan (+) 0 |> Observable.add (printf "%d ")
    List.iter ticks.Trigger [ 1; 2; 3 ]

type Maybe() =
    member _.Bind(value, next) = Option.bind next value
    member _.Return value = Some value

[<ReflectedDefinition>]
let twice n = n * 2

let quotations () =
    printfn "%A" (Maybe() { let! a = Some 1 in return a + 1 })
    let rec show expression =
        match expression with
        | Patterns.Lambda(parameter, body) -> $"{parameter.Name} => {show body}"
        | DerivedPatterns.SpecificCall <@ (+) @> (_, _, [ left; right ]) -> $"({show left} + {show right})"
        | Patterns.Call(_, DerivedPatterns.MethodWithReflectedDefinition definition, _) -> $"[{show definition}]"
        | Patterns.Call(_, method, arguments) -> method.Name + String.Concat(List.map (show >> (+) " ") arguments)
        | other -> string other
    printfn "%s\n%A" (show <@ fun x -> twice x + 1 @>) <@ if 1 < 2 then [ Circle 1.0 ] else [] @>
    let spliced = <@ 20 @>
    LeafExpressionConverter.EvaluateQuotation <@ twice %spliced + 2 @> |> printfn "%O"

let reflection () =
    FSharpType.GetUnionCases typeof<Shape> |> Array.map (fun case -> case.Name, case.GetFields().Length) |> printfn "%A"
    FSharpValue.MakeRecord(typeof<Point>, [| box 1.0; box 2.0 |]) |> printfn "%A"
    FSharpValue.PreComputeUnionReader(FSharpType.GetUnionCases(typeof<Shape>)[1]) (Rectangle(1.0, 2.0)) |> printfn "%A"
    Text.Json.JsonSerializer.Serialize { Name = "Ada"; Age = 36; Tags = [ "a" ]; Boss = None } |> printfn "%s"
