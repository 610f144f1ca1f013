//! What the tokens in one method's body mean, with that method's generic arguments.

use kiln_metadata::signature::{self, Convention};
use kiln_metadata::{Table, Token, rows};

use crate::{Field, Local, Member, Method, Operand, Result, Signature, Ty};

impl Method {
    pub fn member_operand(self, token: u32) -> Result<Member> {
        let emitted = self.emitted_operand(token, "a type or member", |operand| match *operand {
            Operand::Member(member) => Some(Ok(member)),
            _ => None,
        });
        emitted.unwrap_or_else(|| self.assembly().resolve_token(token, self.context()))
    }

    pub fn type_operand(self, token: u32) -> Result<Ty> {
        match self.member_operand(token)? {
            Member::Type(ty) => Ok(ty),
            _ => Err(self.assembly().unexpected(Token(token), "a type")),
        }
    }

    pub fn method_operand(self, token: u32) -> Result<Method> {
        match self.member_operand(token)? {
            Member::Method(method) => Ok(method),
            _ => Err(self.assembly().unexpected(Token(token), "a method")),
        }
    }

    pub fn field_operand(self, token: u32) -> Result<Field> {
        match self.member_operand(token)? {
            Member::Field(field) => Ok(field),
            _ => Err(self.assembly().unexpected(Token(token), "a field")),
        }
    }

    /// Whether a call of `token` passes a variable argument list. The answer loads no assembly.
    pub fn is_vararg_operand(self, token: u32) -> bool {
        if self.emitted_body().is_some() {
            return self.method_operand(token).and_then(Method::signature).is_ok_and(|signature| signature.vararg);
        }
        let (assembly, token) = (self.assembly(), Token(token));
        let blob = match token.table() {
            Some(Table::MethodDef) => assembly.row(token).map(|row: rows::MethodDef| row.signature),
            Some(Table::MemberRef) => assembly.row(token).map(|row: rows::MemberRef| row.signature),
            _ => return false,
        };
        blob.is_ok_and(|blob| signature::method(blob).is_ok_and(|site| site.convention == Convention::VarArg))
    }

    /// The signature of a `calli`.
    pub fn signature_operand(self, token: u32) -> Result<Signature> {
        let emitted = self.emitted_operand(token, "a signature", |operand| match operand {
            Operand::Signature(signature) => Some(signature.clone()),
            _ => None,
        });
        emitted.unwrap_or_else(|| self.assembly().resolve_signature(token, self.context()))
    }

    pub fn string_operand(self, token: u32) -> Result<Vec<u16>> {
        let emitted = self.emitted_operand(token, "a string", |operand| match operand {
            Operand::Text(text) => Some(Ok(text.clone())),
            _ => None,
        });
        emitted.unwrap_or_else(|| self.assembly().user_string(token))
    }

    /// For an [`Operand::String`].
    pub fn string_address(self, token: u32) -> Option<usize> {
        let address =
            |operand: &Operand| if let Operand::String(address) = *operand { Some(Ok(address)) } else { None };
        self.emitted_operand(token, "a string", address)?.ok()
    }

    /// `token` is the one in the body's header.
    pub fn locals(self, token: u32) -> Result<Vec<Local>> {
        match self.emitted_body() {
            Some(body) => body.locals.clone(),
            None => self.assembly().resolve_locals(token, self.context()),
        }
    }

    /// `None` unless the method has an emitted body.
    fn emitted_operand<T>(
        self,
        token: u32,
        expected: &str,
        take: impl FnOnce(&Operand) -> Option<Result<T>>,
    ) -> Option<Result<T>> {
        let (body, token) = (self.emitted_body()?, Token(token));
        let operand = body.operands.get(token.row() as usize).and_then(Option::as_ref);
        Some(operand.and_then(take).unwrap_or_else(|| Err(self.assembly().unexpected(token, expected))))
    }
}
