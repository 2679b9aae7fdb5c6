//! The families by which TheRock, ROCm's build system, names groups of architectures.

/// A named group of architectures. A family of one that bears its member's name needs no row.
#[derive(Debug, PartialEq, Eq)]
pub struct Family {
    /// As `AMDGPU_FAMILIES` spells it.
    pub name: &'static str,
    /// Its architectures.
    pub members: &'static [&'static str],
}

/// The families in TheRock's CI.
pub const FAMILIES: &[Family] = &[
    Family { name: "gfx94X-dcgpu", members: &["gfx942"] },
    Family { name: "gfx950-dcgpu", members: &["gfx950"] },
    Family { name: "gfx101X-dgpu", members: &["gfx1010", "gfx1011", "gfx1012"] },
    Family {
        name: "gfx103X-all",
        members: &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"],
    },
    Family { name: "gfx110X-all", members: &["gfx1100", "gfx1101", "gfx1102", "gfx1103"] },
    Family { name: "gfx120X-all", members: &["gfx1200", "gfx1201"] },
    Family { name: "gfx125X-dcgpu", members: &["gfx1250"] },
];

impl Family {
    /// The family with this name or key, in any letter case.
    pub fn named(name: &str) -> Option<&'static Family> {
        let is = |known: &str| known.eq_ignore_ascii_case(name);
        FAMILIES.iter().find(|family| is(family.name) || is(&family.key()))
    }

    /// The name in TheRock's CI matrix: in lower case and without the suffix, as `gfx94x`.
    pub fn key(&self) -> String {
        self.name.split_once('-').map_or(self.name, |(stem, _)| stem).to_ascii_lowercase()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_answers_to_its_name_and_its_key() {
        for name in ["gfx94X-dcgpu", "gfx94x", "GFX94X-DCGPU"] {
            assert_eq!(Family::named(name).unwrap().members, ["gfx942"]);
        }
        assert_eq!(Family::named("gfx94"), None);
    }

    #[test]
    fn members_begin_like_their_family() {
        for family in FAMILIES {
            let key = family.key();
            assert!(family.members.iter().all(|it| it.starts_with(key.trim_end_matches('x'))));
        }
    }
}
