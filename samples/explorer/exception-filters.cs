// Exception filters: a filter runs before the finally blocks of the frames that the exception leaves.

class Program
{
    static void Main()
    {
        try
        {
            Withdraw(50, 80);
        }
        catch (InvalidOperationException error) when (Log(error, handles: false))
        {
            Console.WriteLine("never reached");
        }
        catch (InvalidOperationException error) when (Log(error, handles: true))
        {
            Console.WriteLine("caught");
        }
    }

    static int Withdraw(int balance, int amount)
    {
        using var ledger = new Ledger();
        if (amount > balance)
            throw new InvalidOperationException("too little money");
        return balance - amount;
    }

    static bool Log(Exception error, bool handles)
    {
        Console.WriteLine("filter: " + error.Message);
        return handles;
    }
}

class Ledger : IDisposable
{
    public void Dispose() => Console.WriteLine("ledger closed");
}
