using System.Collections.Immutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Kiln.Weaver;

/// <summary>
/// What one instruction requires of its values, and what it leaves: ECMA-335 partition III, as far as correctness goes.
/// Verifiability is not asked for, so any object passes for any class, and any pointer for any other.
/// </summary>
internal sealed class StackRules(CSharpCompilation compilation, Operation operation, ImmutableArray<StackType> values)
{
    private readonly Opcode opcode = operation.Opcode;

    private StackType OperandType => StackType.Of((ITypeSymbol)operation.Operand!);

    private IFieldSymbol Field => (IFieldSymbol)operation.Operand!;

    private Callee Callee => (Callee)operation.Operand!;

    /// <summary>The type in the opcode's name, or else in its operand.</summary>
    private StackType Element => operation.Operand is ITypeSymbol ? OperandType : Known(opcode.Suffix switch
    {
        "i1" => SpecialType.System_SByte,
        "u1" => SpecialType.System_Byte,
        "i2" => SpecialType.System_Int16,
        "u2" => SpecialType.System_UInt16,
        "i4" => SpecialType.System_Int32,
        "u4" => SpecialType.System_UInt32,
        "i8" => SpecialType.System_Int64,
        "u8" => SpecialType.System_UInt64,
        "i" => SpecialType.System_IntPtr,
        "u" => SpecialType.System_UIntPtr,
        "r4" => SpecialType.System_Single,
        "r8" or "r" => SpecialType.System_Double,
        _ => SpecialType.System_Object,
    });

    /// <summary>The number of values that the instruction takes.</summary>
    internal static int Arity(Operation operation) => (operation.Opcode.Name, operation.Operand) switch
    {
        ("newobj", Callee constructor) => constructor.Parameters.Length,
        ("call" or "callvirt" or "calli", Callee callee) =>
            callee.Parameters.Length + (callee.HasThis ? 1 : 0) + (operation.Opcode.Name == "calli" ? 1 : 0),
        _ => Body.Count(operation.Opcode.Code.StackBehaviourPop),
    };

    /// <summary>Checks the values, the deepest of which comes first, and gives those that replace them.</summary>
    internal ImmutableArray<StackType> Apply()
    {
        Check();
        return opcode.Name == "dup" ? [values[0], values[0]] : Result() is { } result ? [result] : [];
    }

    private void Check()
    {
        switch (opcode.Family)
        {
            case "brtrue" or "brfalse":
                Require(
                    0, "an integer, a pointer or an object", Kind.Int32, Kind.Int64, Kind.NativeInt, Kind.ManagedPointer,
                    Kind.Object);
                break;
            case "switch" or "newarr" or "localloc":
                RequireIndex(0);
                break;
            case "beq" or "bne" or "bge" or "bgt" or "ble" or "blt" or "ceq" or "cgt" or "clt":
                CheckComparison();
                break;
            case "shl" or "shr":
                RequireInteger(0);
                RequireIndex(1);
                break;
            case "not":
                RequireInteger(0);
                break;
            case "conv" when Element.Kind is Kind.Int64 or Kind.NativeInt:
                Require(
                    0, "a number or a pointer", Kind.Int32, Kind.Int64, Kind.NativeInt, Kind.Float, Kind.ManagedPointer,
                    Kind.Object);
                break;
            case "neg" or "conv":
                Require(0, "a number", Kind.Int32, Kind.Int64, Kind.NativeInt, Kind.Float);
                break;
            case "ckfinite":
                Require(0, "a floating-point number", Kind.Float);
                break;
            case "ldind" or "ldobj" or "initobj" or "mkrefany":
                RequireAddress(0);
                break;
            case "stind" or "stobj":
                RequireAddress(0);
                Require(1, Element);
                break;
            case "cpobj" or "cpblk" or "initblk":
                CheckCopy();
                break;
            case "ldlen" or "ldelem" or "ldelema" or "stelem":
                CheckArray();
                break;
            case "box":
                Require(0, OperandType);
                break;
            case "castclass" or "isinst" or "unbox" or "throw" or "ldvirtftn":
                Require(0, "an object", Kind.Object);
                break;
            case "refanyval" or "refanytype":
                Require(0, Known(SpecialType.System_TypedReference));
                break;
            case "ldfld" or "ldflda" or "stfld" or "stsfld":
                CheckField();
                break;
            case "call" or "callvirt" or "calli" or "newobj":
                CheckCall();
                break;
        }
    }

    private StackType? Result() => opcode.Family switch
    {
        "add" or "sub" or "mul" or "div" or "rem" or "and" or "or" or "xor" => Arithmetic(),
        "shl" or "shr" or "not" or "neg" or "ckfinite" => values[0].Kind == Kind.Float ? values[0] : values[0].Widest(compilation),
        "ceq" or "cgt" or "clt" => Known(SpecialType.System_Boolean),
        "ldc" when opcode.Name.StartsWith("ldc.i4", StringComparison.Ordinal) => Known(SpecialType.System_Int32),
        "ldelem" when opcode.Suffix == "ref"
            && values[0].Type is IArrayTypeSymbol { ElementType: { IsReferenceType: true } element } => StackType.Of(element),
        "ldc" or "conv" or "ldind" or "ldobj" or "ldelem" => Element,
        "unbox" when opcode.Suffix == "any" => OperandType,
        "unbox" or "ldelema" or "refanyval" => OperandType with { Kind = Kind.ManagedPointer },
        "castclass" or "isinst" or "box" => OperandType.Kind == Kind.Object ? OperandType : Known(SpecialType.System_Object),
        "newarr" => StackType.Of(compilation.CreateArrayTypeSymbol(OperandType.Type)),
        "ldnull" => Known(SpecialType.System_Object),
        "ldstr" => Known(SpecialType.System_String),
        "sizeof" => Known(SpecialType.System_UInt32),
        "ldlen" => Known(SpecialType.System_UIntPtr),
        "ldftn" or "ldvirtftn" or "localloc" => Known(SpecialType.System_IntPtr),
        "ldfld" or "ldsfld" => StackType.Of(Field.Type, Field.RefKind),
        "ldflda" or "ldsflda" =>
            StackType.Of(Field.IsFixedSizeBuffer ? ((IPointerTypeSymbol)Field.Type).PointedAtType : Field.Type, RefKind.Ref),
        "call" or "callvirt" or "calli" => Callee.Result,
        "newobj" => StackType.Of(Callee.Owner!),
        "mkrefany" => Known(SpecialType.System_TypedReference),
        "arglist" => Known(SpecialType.System_RuntimeArgumentHandle),
        "refanytype" or "ldtoken" => Known(operation.Operand switch
        {
            IFieldSymbol => SpecialType.System_RuntimeFieldHandle,
            Kiln.Weaver.Callee => SpecialType.System_RuntimeMethodHandle,
            _ => SpecialType.System_RuntimeTypeHandle,
        }),
        _ => null,
    };

    /// <summary>Tables 2, 5 and 7 of III.1.5.</summary>
    private StackType Arithmetic()
    {
        (StackType left, StackType right) = (values[0], values[1]);
        bool takesFloats = opcode.Name is "add" or "sub" or "mul" or "div" or "rem";
        bool adds = opcode.Name is "add" or "add.ovf.un", subtracts = opcode.Name is "sub" or "sub.ovf.un";
        return (left.Kind, right.Kind) switch
        {
            (Kind.Int32, Kind.Int32) or (Kind.Int64, Kind.Int64) => left.Widest(compilation),
            (Kind.Int32 or Kind.NativeInt, Kind.Int32 or Kind.NativeInt) => Known(SpecialType.System_IntPtr),
            (Kind.Float, Kind.Float) when takesFloats => left.Primitive == right.Primitive ? left : left.Widest(compilation),
            (Kind.ManagedPointer, Kind.Int32 or Kind.NativeInt) when adds || subtracts => left,
            (Kind.Int32 or Kind.NativeInt, Kind.ManagedPointer) when adds => right,
            (Kind.ManagedPointer, Kind.ManagedPointer) when subtracts => Known(SpecialType.System_IntPtr),
            (Kind.Parameter, _) when IsNumber(right) => left,
            (_, Kind.Parameter) when IsNumber(left) => right,
            _ => throw Mismatch(),
        };
    }

    /// <summary>Table 4 of III.1.5.</summary>
    private void CheckComparison()
    {
        bool isEquality = opcode.Family is "beq" or "bne" or "ceq";
        bool fits = (values[0].Kind, values[1].Kind) switch
        {
            (Kind.Int32 or Kind.NativeInt, Kind.Int32 or Kind.NativeInt) or (Kind.Int64, Kind.Int64) or (Kind.Float, Kind.Float)
                or (Kind.ManagedPointer, Kind.ManagedPointer) => true,
            (Kind.ManagedPointer, Kind.NativeInt) or (Kind.NativeInt, Kind.ManagedPointer) => isEquality,
            (Kind.Object, Kind.Object) => isEquality || opcode.Name == "cgt.un",
            (Kind.Parameter, _) or (_, Kind.Parameter) => values.All(IsNumber),
            _ => false,
        };
        if (!fits)
        {
            throw Mismatch();
        }
    }

    private void CheckCopy()
    {
        RequireAddress(0);
        if (opcode.Name == "initblk")
        {
            RequireIndex(1);
        }
        else
        {
            RequireAddress(1);
        }
        if (values.Length == 3)
        {
            RequireIndex(2);
        }
    }

    private void CheckArray()
    {
        Require(0, "an array", Kind.Object);
        if (values.Length > 1)
        {
            RequireIndex(1);
        }
        if (values.Length > 2)
        {
            Require(2, Element);
        }
    }

    private void CheckField()
    {
        if (opcode.Name == "ldfld" && values[0].Kind == Kind.Struct)
        {
            Require(0, new StackType(Kind.Struct, Field.ContainingType));
        }
        else if (opcode.Name != "stsfld")
        {
            Require(0, "an object or the address of a struct", Kind.Object, Kind.ManagedPointer, Kind.NativeInt);
        }
        if (opcode.Name is "stfld" or "stsfld")
        {
            Require(values.Length - 1, StackType.Of(Field.Type, Field.RefKind));
        }
    }

    private void CheckCall()
    {
        int first = Callee.HasThis && opcode.Name != "newobj" ? 1 : 0;
        if (first == 1 && (operation.Prefix("constrained") is not null || Callee.Owner!.IsValueType))
        {
            Require(0, "the address of the instance", Kind.ManagedPointer, Kind.NativeInt);
        }
        else if (first == 1)
        {
            Require(0, "an object as the instance", Kind.Object);
        }
        foreach ((int index, StackType parameter) in Callee.Parameters.Index())
        {
            Require(first + index, parameter);
        }
        if (opcode.Name == "calli")
        {
            Require(values.Length - 1, "a function pointer", Kind.NativeInt);
        }
    }

    private static bool IsNumber(StackType value) =>
        value.Kind is Kind.Int32 or Kind.Int64 or Kind.NativeInt or Kind.Float or Kind.Parameter;

    private void RequireIndex(int index) => Require(index, "an int or a nint", Kind.Int32, Kind.NativeInt);

    private void RequireInteger(int index) => Require(index, "an integer", Kind.Int32, Kind.Int64, Kind.NativeInt);

    private void RequireAddress(int index) => Require(index, "an address", Kind.ManagedPointer, Kind.NativeInt);

    private void Require(int index, string wanted, params Kind[] kinds)
    {
        if (!kinds.Contains(values[index].Kind)
            && !(values[index].Kind == Kind.Parameter && kinds.Any(kind => kind is Kind.Int32 or Kind.Float)))
        {
            throw Mismatch(index, wanted);
        }
    }

    private void Require(int index, StackType wanted)
    {
        if (!wanted.Accepts(values[index], compilation))
        {
            throw Mismatch(index, wanted.ToString());
        }
    }

    private Mistake Mismatch(int index, string wanted)
    {
        string which = values.Length == 1 ? "" : $" for value {index + 1} of {values.Length}";
        return new(operation.Place, $"type mismatch: {opcode} needs {wanted}{which}, but finds {values[index]}");
    }

    private Mistake Mismatch() => new(operation.Place, $"type mismatch: {opcode} cannot take {values[0]} and {values[1]}");

    private StackType Known(SpecialType type) => StackType.Of(compilation.GetSpecialType(type));
}
