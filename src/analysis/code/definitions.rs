//! The names that a source defines for other code, by the look of its lines alone.

use std::sync::LazyLock;

use regex::Regex;

/// Each form has one group, which is the name.
const FORMS: [&str; 7] = [
    r"[ \t]*# *define +(\w+)",
    r"[ \t]*MODIFIERS(?:def|fn|fun|func|function) +(?:\([^)\n]*\) *|self\.)?(\w+)",
    r"[ \t]*MODIFIERS(?:class|struct|enum|trait|interface|type) +(\w+) *(?:[{<(:=]|extends|implements|struct|$)",
    r"[ \t]*MODIFIERS(?:const|static) +([A-Z][A-Z0-9_]+) *[:=]",
    // A constant of a module, a method of Java's kind, and a function of C's.
    r"([A-Z][A-Z0-9_]+) *(?::[^=\n]+)?=[^=]",
    r"[ \t]*(?:public|private|protected|internal) [\w<>\[\],.? ]+ (\w+)\([^;\n]*$",
    r"(?:\w[\w *]*[ *])?([a-z_]\w*)\([^;\n=]*[,){]$",
];
const MODIFIERS: &str = r"(?:(?:pub(?:\(\w+\))?|export|default|async|unsafe|const|static|public|private|final|abstract|typedef) +)*";

static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    let forms = FORMS.join("|").replace("MODIFIERS", MODIFIERS).replace(r"\w", "[[:word:]]");
    Regex::new(&format!("(?mR)^(?:{forms})")).expect("the forms are tested")
});

/// Those of functions, types, macros and constants.
pub fn names_in(source: &str) -> impl Iterator<Item = &str> {
    DEFINITION.captures_iter(source).filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_definition_is_told_from_a_use() {
        for (line, expected) in [
            ("#define MAX_SIZE 10", "MAX_SIZE"),
            ("static char *name_of(struct port *port) {", "name_of"),
            ("name_of(struct port *port,\r\n", "name_of"),
            ("struct port {", "port"),
            ("    pub(crate) const fn name_of(port: u8) {", "name_of"),
            ("func (p *Port) NameOf() string {", "NameOf"),
            ("export class Port extends Base {", "Port"),
            ("MAX_SIZE: int = 10", "MAX_SIZE"),
            ("    public List<Port> openPorts(int most) {", "openPorts"),
            ("    struct timespec now;", ""),
            ("char *name_of(struct port *port);", ""),
            ("    name_of(port)", ""),
            ("// The function name_of returns it.", ""),
        ] {
            assert_eq!(String::from_iter(super::names_in(line)), expected, "{line}");
        }
    }
}
