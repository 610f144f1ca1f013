' Late binding, On Error, the conversions and functions of the Visual Basic library, XML literals, events and Async.
Imports System.Xml.Linq

Public Class Account
    Private ReadOnly notes As New Dictionary(Of String, String)
    Public Property Balance As Decimal
    Public Owner As String = "Ada"
    Public Event Changed(amount As Decimal)

    Public Sub Deposit(amount As Decimal, Optional times As Integer = 1)
        Balance += amount * times
        RaiseEvent Changed(amount)
    End Sub

    Public Function Describe(value As Integer) As String
        Return "Integer"
    End Function

    Public Function Describe(value As String, ParamArray rest() As Object) As String
        Return "String and " & rest.Length
    End Function

    Public Function Echo(Of T)(value As T) As String
        Return GetType(T).Name
    End Function

    Public Sub Halve(ByRef value As Double)
        value /= 2
    End Sub

    Default Public Property Note(key As String) As String
        Get
            Return notes(key)
        End Get
        Set
            notes(key) = Value
        End Set
    End Property
End Class

Public Structure Money
    Public Cents As Long

    Public Shared Operator +(left As Money, right As Money) As Money
        Return New Money With {.Cents = left.Cents + right.Cents}
    End Operator
End Structure

Module Program
    Private WithEvents Watched As New Account

    Private Sub OnChanged(amount As Decimal) Handles Watched.Changed
        Static calls As Integer = 10
        calls += 1
        Console.WriteLine($"changed by {amount}, call {calls}")
    End Sub

    Sub LateBinding()
        Dim late As Object = Watched, number As Double = 9
        late.Deposit(5)
        late.deposit(times:=3, amount:="1.5")
        late.Balance += 1
        late.Owner &= " L."
        late("key") = 42
        late.Halve(number)
        Console.WriteLine(String.Join("|", late.Balance, late.Owner, late!key, number, late.Describe(1S), late.Describe("a", 1, 2), late.Echo(1.5F)))
        Console.WriteLine(CallByName(late, "Balance", CallType.Get))
        Dim list As Object = New List(Of Integer) From {3, 1, 2}, grid As Object = New Integer(1, 1) {}
        list.Sort()
        grid(1, 1) = list(2)
        Console.WriteLine(grid(1, 1) & " " & CObj("text").Substring(1).ToUpper())
        Try
            late.Withdraw()
        Catch missing As MissingMemberException When missing.Message <> ""
            Console.WriteLine(missing.Message)
        End Try
    End Sub

    Sub Operators()
        Dim a As Object = 7, b As Object = "2", cash As Object = New Money With {.Cents = 150}
        For Each result In {a + b, a & b, a / b, a \ b, a Mod b, a ^ b, a > b, -a, a And 3, CObj(Integer.MaxValue) + a, (cash + cash).Cents}
            Console.Write($"{result}:{TypeName(result)} ")
        Next
        For counter As Object = 1 To 2 Step 0.5
            Console.Write(counter & " ")
        Next
        Console.WriteLine(String.Join("|", CInt(2.5), CInt("&HFF"), CBool("true"), CInt(True), CDate("2020-02-29").DayOfWeek, "a1b" Like "[a-c]#*"))
    End Sub

    Sub OnError()
        Dim zero = 0, values(2) As Integer
        On Error Resume Next
        values(0) = 1 \ zero
        Console.WriteLine(Err.Number & " " & Err.Description)
        values(5) = 1
        Console.WriteLine(Err.Number)
        Err.Clear()
        On Error GoTo Handler
10:     Err.Raise(1000, "Tour", "raised")
20:     values(1) = CInt("many")
30:     values(2) = 10 \ zero
        Console.WriteLine(values(2))
        Exit Sub
Handler:
        Console.WriteLine($"line {Erl()}: {Err.Number} {Err.Description}")
        If Err.Number <> 11 Then Resume Next
        zero = 2
        Resume
    End Sub

    Sub Library()
        Dim text = "Hello, World", numbers() As Integer = {1, 2}, grid(1, 1) As String
        Mid(text, 1, 1) = "J"
        ReDim Preserve numbers(4), grid(1, 3)
        Console.WriteLine(String.Join("|", Left(text, 5), InStr(text, "W"), StrReverse(text), UCase(text), Replace(text, "L", "_", Compare:=CompareMethod.Text)))
        Console.WriteLine(String.Join("|", Asc("A"), Chr(66), Hex(255), Val("12.5kg"), Format(1234.5, "#,##0.00"), IsNumeric("1e3"), UBound(grid, 2), numbers.Sum()))
        Console.WriteLine(String.Join("|", DateDiff("d", #1/1/2020#, #3/1/2020#), Format(DateAdd("m", 1, #1/31/2020#), "yyyy-MM-dd"), Math.Round(Pmt(0.01, 12, -1000), 2), Rnd(-1)))
        Dim bag As New Collection From {"first"}
        bag.Add("second", "key")
        Console.WriteLine(bag("KEY") & bag.Count & IIf(bag.Contains("none"), "?", "!") & Choose(2, "a", "b"))
        Using parser As New FileIO.TextFieldParser(New IO.StringReader("a,""b,c"",d")) With {.Delimiters = {","}}
            Console.WriteLine(Join(parser.ReadFields(), "/"))
        End Using
    End Sub

    Iterator Function People() As IEnumerable(Of (Name As String, Age As Integer))
        Yield ("Ada", 36)
        Yield ("Alan", 41)
        Yield ("Grace", 85)
    End Function

    Sub Queries()
        Dim groups = From person In People() Group By Initial = person.Name(0) Into Count(), Oldest = Max(person.Age) Order By Initial
        Dim page = <people><%= From entry In groups Select <group initial=<%= entry.Initial %>><%= entry.Oldest %></group> %></people>
        Console.WriteLine($"{groups.First()} {page.<group>.Last().@initial}{vbLf}{page}")
    End Sub

    Async Function Later(value As Integer) As Task(Of String)
        Await Task.Delay(1)
        Select Case value
            Case 1 To 5, Is > 100 : Return "edge"
            Case Else : Return Await Task.Run(Function() "middle")
        End Select
    End Function

    Sub Main()
        LateBinding()
        Operators()
        OnError()
        Library()
        Queries()
        Console.WriteLine(Later(3).Result & " " & Later(50).Result)
    End Sub
End Module
