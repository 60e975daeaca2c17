//! The forms in which each language declares a symbol.
//!
//! A language is one table here and one row in [`languages`](super::languages). Each form names a
//! kind of node in the language's grammar, and says where the symbol's name is in it.

/// Where the name of a declaration is.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    /// In this field, if that is a plain name.
    Identifier(&'static str),
    /// In this field, however it is written: `valid?`, `Cart::Item`, `exports.flush`.
    Written(&'static str),
    /// In the first child that has this kind.
    Child(&'static str),
    /// In each `name` field, as in Go's `var a, b int`.
    EachName,
    /// At the core of each declarator, as in C's `int *a, (*b)(void)`.
    Declarators,
    /// In the `name` field, qualified by the type of the receiver.
    Receiver,
    /// It is the bare name of the type in this field.
    TypeIn(&'static str),
}

/// When a node of the right kind is a declaration.
#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    Always,
    OutsideFunctions,
    /// It is outside any function, or its `value` is one.
    OutsideFunctionsOrIsOne,
    /// This field holds a function.
    FunctionIn(&'static str),
    /// It has a `body`, without which it only mentions a type.
    HasBody,
    /// The node above it does not give it the same name already.
    NotNamedAbove,
}

#[derive(Clone, Copy)]
pub struct Form {
    pub kind: &'static str,
    pub naming: Naming,
    pub condition: Condition,
    /// Whether the variables inside it are local.
    pub has_locals: bool,
    /// Whether it only gives its name to what is in it, and is no symbol itself.
    pub is_only_scope: bool,
    /// Whether release 1 knew it. Digests that were written then cover only these.
    pub is_original: bool,
}

/// A type, a module or a constant.
const fn item(kind: &'static str) -> Form {
    Form {
        kind,
        naming: Naming::Identifier("name"),
        condition: Condition::Always,
        has_locals: false,
        is_only_scope: false,
        is_original: false,
    }
}

const fn function(kind: &'static str) -> Form {
    Form { has_locals: true, ..item(kind) }
}

impl Form {
    const fn named(self, naming: Naming) -> Self {
        Self { naming, ..self }
    }

    const fn when(self, condition: Condition) -> Self {
        Self { condition, ..self }
    }

    const fn only_scope(self) -> Self {
        Self { is_only_scope: true, ..self }
    }

    const fn original(self) -> Self {
        Self { is_original: true, ..self }
    }
}

use Condition::{FunctionIn, HasBody, NotNamedAbove, OutsideFunctions, OutsideFunctionsOrIsOne};
use Naming::{Child, Declarators, EachName, Identifier, Receiver, TypeIn, Written};

pub const C_AND_CPP: &[Form] = &[
    function("function_definition").named(Declarators),
    function("preproc_function_def"),
    item("preproc_def"),
    item("declaration").named(Declarators).when(OutsideFunctions),
    item("field_declaration").named(Declarators),
    item("type_definition").named(Declarators),
    item("struct_specifier").named(Written("name")).when(HasBody),
    item("union_specifier").named(Written("name")).when(HasBody),
    item("enum_specifier").named(Written("name")).when(HasBody),
    item("class_specifier").named(Written("name")).when(HasBody),
    item("namespace_definition").named(Written("name")),
    item("alias_declaration"),
    item("concept_definition"),
];

pub const CSHARP: &[Form] = &[
    function("method_declaration"),
    function("constructor_declaration"),
    function("destructor_declaration"),
    function("local_function_statement"),
    function("operator_declaration").named(Written("operator")),
    function("property_declaration"),
    function("event_declaration"),
    item("class_declaration"),
    item("struct_declaration"),
    item("record_declaration"),
    item("interface_declaration"),
    item("enum_declaration"),
    item("delegate_declaration"),
    function("variable_declarator").when(OutsideFunctions),
];

pub const GO: &[Form] = &[
    function("function_declaration").original(),
    function("method_declaration").named(Receiver).original(),
    function("method_elem"),
    item("type_spec").original(),
    item("type_alias").original(),
    item("const_spec").named(EachName).when(OutsideFunctions).original(),
    item("var_spec").named(EachName).when(OutsideFunctions).original(),
];

pub const JAVA: &[Form] = &[
    function("method_declaration"),
    function("constructor_declaration"),
    function("compact_constructor_declaration"),
    function("annotation_type_element_declaration"),
    item("class_declaration"),
    item("record_declaration"),
    item("interface_declaration"),
    item("enum_declaration"),
    item("annotation_type_declaration"),
    function("variable_declarator").when(OutsideFunctions),
];

pub const JAVASCRIPT_AND_TYPESCRIPT: &[Form] = &[
    function("function_declaration").original(),
    function("generator_function_declaration").original(),
    function("function_signature").original(),
    function("method_definition").original(),
    function("abstract_method_signature").original(),
    function("variable_declarator").when(OutsideFunctionsOrIsOne).original(),
    item("class_declaration").original(),
    item("abstract_class_declaration").original(),
    item("interface_declaration").original(),
    item("type_alias_declaration").original(),
    item("enum_declaration").original(),
    item("internal_module").original(),
    item("public_field_definition").original(),
    item("field_definition").named(Identifier("property")).original(),
    function("method_signature"),
    function("property_signature").when(FunctionIn("type")),
    function("assignment_expression").named(Written("left")).when(FunctionIn("right")),
    function("pair").named(Written("key")).when(FunctionIn("value")),
    function("function_expression").when(NotNamedAbove),
    function("generator_function").when(NotNamedAbove),
    item("class").when(NotNamedAbove),
    item("module"),
];

pub const PHP: &[Form] = &[
    function("function_definition").named(Written("name")),
    function("method_declaration").named(Written("name")),
    item("class_declaration").named(Written("name")),
    item("interface_declaration").named(Written("name")),
    item("trait_declaration").named(Written("name")),
    item("enum_declaration").named(Written("name")),
    item("const_element").named(Child("name")),
];

pub const PYTHON: &[Form] = &[
    function("function_definition").original(),
    item("class_definition").original(),
    item("assignment").named(Identifier("left")).when(OutsideFunctions).original(),
    item("type_alias_statement").named(TypeIn("left")),
];

pub const RUBY: &[Form] = &[
    function("method").named(Written("name")),
    function("singleton_method").named(Written("name")),
    function("alias").named(Written("name")),
    item("class").named(Written("name")),
    item("module").named(Written("name")),
    item("assignment").named(Child("constant")).when(OutsideFunctions),
];

pub const RUST: &[Form] = &[
    function("function_item").original(),
    function("function_signature_item").original(),
    item("struct_item").original(),
    item("enum_item").original(),
    item("union_item").original(),
    item("trait_item").original(),
    item("type_item").original(),
    item("const_item").original(),
    item("static_item").original(),
    item("mod_item").original(),
    item("macro_definition").original(),
    item("impl_item").named(TypeIn("type")).only_scope().original(),
    item("associated_type"),
];

pub const SHELL: &[Form] = &[function("function_definition").named(Written("name"))];
