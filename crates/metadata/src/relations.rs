//! Questions that join tables: what a type contains, who owns a member, and what other tables say about a row.

use crate::rows::*;
use crate::schema::{Column, column};
use crate::{Metadata, Result, Token};

impl<'a> Metadata<'a> {
    pub fn fields(&self, type_def: Token) -> Result<impl ExactSizeIterator<Item = Token>> {
        self.tables.run(column!(TypeDef.field_list), type_def)
    }

    pub fn methods(&self, type_def: Token) -> Result<impl ExactSizeIterator<Item = Token>> {
        self.tables.run(column!(TypeDef.method_list), type_def)
    }

    /// A parameter with no name or attributes need not have a row. Sequence 0 is the result.
    pub fn params(&self, method: Token) -> Result<impl ExactSizeIterator<Item = Token>> {
        self.tables.run(column!(MethodDef.param_list), method)
    }

    pub fn properties(&self, type_def: Token) -> Result<Vec<Token>> {
        self.mapped_run(column!(PropertyMap.parent), column!(PropertyMap.property_list), type_def)
    }

    pub fn events(&self, type_def: Token) -> Result<Vec<Token>> {
        self.mapped_run(column!(EventMap.parent), column!(EventMap.event_list), type_def)
    }

    pub fn field_owner(&self, field: Token) -> Result<Token> {
        self.tables.owner(column!(TypeDef.field_list), field)
    }

    pub fn method_owner(&self, method: Token) -> Result<Token> {
        self.tables.owner(column!(TypeDef.method_list), method)
    }

    /// A damaged file may make this relation cyclic, so bound any walk along it.
    pub fn enclosing_type(&self, type_def: Token) -> Result<Option<Token>> {
        Ok(self.one::<NestedClass>(column!(NestedClass.nested), type_def)?.map(|row| row.enclosing))
    }

    pub fn custom_attributes(&self, parent: Token) -> impl Iterator<Item = Result<CustomAttribute<'a>>> {
        self.all(column!(CustomAttribute.parent), parent)
    }

    pub fn interface_impls(&self, type_def: Token) -> impl Iterator<Item = Result<InterfaceImpl>> {
        self.all(column!(InterfaceImpl.class), type_def)
    }

    pub fn method_impls(&self, type_def: Token) -> impl Iterator<Item = Result<MethodImpl>> {
        self.all(column!(MethodImpl.class), type_def)
    }

    /// The GenericParam rows of a TypeDef or MethodDef.
    pub fn generic_params(&self, owner: Token) -> impl Iterator<Item = Token> {
        self.tables.rows_referring_to(column!(GenericParam.owner), owner)
    }

    pub fn constraints(&self, generic_param: Token) -> impl Iterator<Item = Result<GenericParamConstraint>> {
        self.all(column!(GenericParamConstraint.owner), generic_param)
    }

    pub fn accessors(&self, property_or_event: Token) -> impl Iterator<Item = Result<MethodSemantics>> {
        self.all(column!(MethodSemantics.association), property_or_event)
    }

    pub fn class_layout(&self, type_def: Token) -> Result<Option<ClassLayout>> {
        self.one(column!(ClassLayout.parent), type_def)
    }

    pub fn field_offset(&self, field: Token) -> Result<Option<u32>> {
        Ok(self.one::<FieldLayout>(column!(FieldLayout.field), field)?.map(|row| row.offset))
    }

    pub fn field_rva(&self, field: Token) -> Result<Option<u32>> {
        Ok(self.one::<FieldRva>(column!(FieldRva.field), field)?.map(|row| row.rva))
    }

    /// The value of a literal field, or the default of a parameter or property.
    pub fn constant(&self, parent: Token) -> Result<Option<Constant<'a>>> {
        self.one(column!(Constant.parent), parent)
    }

    pub fn field_marshal(&self, field_or_param: Token) -> Result<Option<FieldMarshal<'a>>> {
        self.one(column!(FieldMarshal.parent), field_or_param)
    }

    pub fn impl_map(&self, method: Token) -> Result<Option<ImplMap<'a>>> {
        self.one(column!(ImplMap.member), method)
    }

    fn all<R: Row<'a>>(&self, key: Column, target: Token) -> impl Iterator<Item = Result<R>> {
        self.tables.rows_referring_to(key, target).map(|token| self.get(token))
    }

    fn one<R: Row<'a>>(&self, key: Column, target: Token) -> Result<Option<R>> {
        self.all(key, target).next().transpose()
    }

    fn mapped_run(&self, parent: Column, list: Column, type_def: Token) -> Result<Vec<Token>> {
        match self.tables.rows_referring_to(parent, type_def).next() {
            Some(map) => Ok(self.tables.run(list, map)?.collect()),
            None => Ok(Vec::new()),
        }
    }
}
