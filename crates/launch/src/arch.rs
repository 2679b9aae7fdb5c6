//! What `--arch` takes: a name, a glob, `all` or a family, in any letter case.

use rocspec_devices::Family;
use wildmatch::WildMatch;

/// Joins patterns of which any may fit.
const OR: &str = "|";

/// Whether `arch` is among those that `pattern` stands for.
pub(crate) fn fits(pattern: &str, arch: &str) -> bool {
    pattern.to_ascii_lowercase().split(OR).map(str::trim).any(|part| match Family::named(part) {
        Some(family) => family.members.contains(&arch),
        None => part == "all" || WildMatch::new(part).matches(arch),
    })
}

/// Whether `text` has to be resolved against a backend, as the compiler would not know it.
pub fn is_arch_pattern(text: &str) -> bool {
    text == "all"
        || text.contains(|c: char| c.is_ascii_uppercase() || "*?|".contains(c))
        || Family::named(text).is_some_and(|family| family.members != [text])
}

/// One pattern for the first of `lists` that is not empty. Such a list says what ROCm was built
/// for, and a machine has only some of that. CMake users write it with `;` and target features.
pub(crate) fn any_of_first(lists: impl IntoIterator<Item = String>) -> Option<String> {
    lists.into_iter().find_map(|list| {
        let names = list.split([',', ';', ' ']).filter_map(|target| target.split(':').next());
        let names: Vec<&str> = names.filter(|name| !name.is_empty()).collect();
        (!names.is_empty()).then(|| names.join(OR))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_pattern_fits_its_own() {
        let fitting = |pattern| {
            let archs = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1151"];
            archs.into_iter().filter(|arch| fits(pattern, arch)).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(fitting("GFX90A"), "gfx90a");
        assert_eq!(fitting("gfx9*"), "gfx90a gfx942 gfx950");
        assert_eq!(fitting("gfx11?1"), "gfx1151");
        assert_eq!(fitting("All"), "gfx90a gfx942 gfx950 gfx1100 gfx1151");
        assert_eq!(fitting("gfx110X-all"), "gfx1100");
        assert_eq!(fitting("gfx94x|gfx950-dcgpu|gfx803"), "gfx942 gfx950");
        assert_eq!(["gfx94", "", "gfx120x"].map(fitting), [""; 3]);
    }

    #[test]
    fn a_compilers_name_is_no_pattern() {
        assert_eq!(["gfx950", "gfx90a:xnack+", "gfx9-generic"].map(is_arch_pattern), [false; 3]);
        assert_eq!(["gfx94x", "gfx950-dcgpu", "gfx9*", "GFX90A"].map(is_arch_pattern), [true; 4]);
    }

    #[test]
    fn the_first_list_with_a_name_counts() {
        let of = |lists: [&str; 2]| any_of_first(lists.map(String::from));
        assert_eq!(of(["gfx90a:xnack-; gfx942,", "gfx94x"]).unwrap(), "gfx90a|gfx942");
        assert_eq!(of([" ", "gfx94X-dcgpu"]).unwrap(), "gfx94X-dcgpu");
        assert_eq!(of(["", ""]), None);
    }
}
