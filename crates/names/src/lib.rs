//! Readable names for kernels, spelt alike in traces and in the software GPU's messages.

/// The names of one kernel.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KernelName {
    /// The symbol in the code object, without `.kd`.
    pub mangled: String,
    /// As `c++filt` prints it. An OpenMP kernel has the name of the function that encloses it.
    pub full: String,
    /// `full` without its return type and parameters.
    pub short: String,
    /// Whether a runtime launches it for its own purposes, as HIP does to fill memory.
    pub internal: bool,
}

const INTERNAL_PREFIXES: &[&str] = &["__amd_rocclr_", "amdgcn.device."];

impl KernelName {
    /// Names a kernel after its symbol. What is not a mangled C++ name stays as it is.
    pub fn new(symbol: &str) -> Self {
        let mangled = symbol.strip_suffix(".kd").unwrap_or(symbol);
        let function = enclosing_function(mangled).unwrap_or(mangled);
        let full = demangle(function).unwrap_or_else(|| function.to_owned());
        Self {
            mangled: mangled.to_owned(),
            short: shorten(&full).to_owned(),
            full,
            internal: INTERNAL_PREFIXES.iter().any(|prefix| mangled.starts_with(prefix)),
        }
    }
}

/// The function in `__omp_offloading_<device>_<file>_<function>_l<line>[_<count>]`. The two ids
/// come from the source file's inode, so they differ between checkouts.
fn enclosing_function(symbol: &str) -> Option<&str> {
    let function_and_line = symbol.strip_prefix("__omp_offloading_")?.splitn(3, '_').nth(2)?;
    let (function, line) = function_and_line.rsplit_once("_l")?;
    line.starts_with(|c: char| c.is_ascii_digit()).then_some(function)
}

/// As `c++filt` prints it. `None` for what is not a mangled C++ name.
pub fn demangle(symbol: &str) -> Option<String> {
    // Without this check a C function named `f` would read as the type `float`.
    if !symbol.starts_with("_Z") {
        return None;
    }
    // Expression templates nest deeper than the library's defaults allow.
    const DEPTH: u32 = 256;
    let parsing = cpp_demangle::ParseOptions::default().recursion_limit(DEPTH);
    let printing = cpp_demangle::DemangleOptions::new().recursion_limit(DEPTH);
    // Separate compilation adds `.intern.<hash>` to a static kernel, with a hash of its path.
    let symbol = symbol.split('.').next()?;
    let parsed = cpp_demangle::Symbol::new_with_options(symbol, &parsing).ok()?;
    let mut name = Bounded(String::new());
    parsed.structured_demangle(&mut name, &printing).ok()?;
    let Bounded(name) = name;
    // The library leaves a comma before an empty parameter pack.
    Some(suffix_literals(&name.replace(">, >", "> >").replace(", >", ">")))
}

/// Text that refuses to pass 1 MiB. A symbol refers back to its own parts, so each few bytes of it
/// can double the length of the name.
struct Bounded(String);

impl std::fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.push_str(text);
        if self.0.len() > 1 << 20 { Err(std::fmt::Error) } else { Ok(()) }
    }
}

/// Respells `(unsigned int)256` as `256u`, as compilers and `c++filt` do.
fn suffix_literals(name: &str) -> String {
    const CASTS: &[(&str, &str)] = &[
        ("(unsigned int)", "u"),
        ("(long)", "l"),
        ("(unsigned long)", "ul"),
        ("(long long)", "ll"),
        ("(unsigned long long)", "ull"),
    ];
    let mut respelt = String::with_capacity(name.len());
    let mut rest = name;
    while let Some(open) = rest.find('(') {
        respelt.push_str(&rest[..open]);
        rest = &rest[open..];
        let literal = CASTS.iter().find_map(|&(cast, suffix)| {
            let value = rest.strip_prefix(cast)?;
            let length = value.find(|c: char| !c.is_ascii_digit() && c != '-')?;
            (length > 0).then(|| (value.split_at(length), suffix))
        });
        let ((kept, after), suffix) = literal.unwrap_or((rest.split_at(1), ""));
        respelt.push_str(kept);
        respelt.push_str(suffix);
        rest = after;
    }
    respelt + rest
}

/// Cuts the return type and the parameters from a demangled name.
fn shorten(full: &str) -> &str {
    let Some(parameters) = parameters_start(full) else { return full };
    let name = &full[..parameters];
    let (mut depth, mut angles) = (0, 0);
    let mut start = 0;
    for (at, c) in name.char_indices() {
        let (before, rest) = name.split_at(at);
        let outermost = depth == 0 && angles == 0;
        match c {
            '(' | '{' | '[' => depth += 1,
            ')' | '}' | ']' => depth -= 1,
            // Within parentheses these may be comparisons.
            '<' if depth == 0 && !before.ends_with([')', '<']) => angles += 1,
            '>' if depth == 0 && angles > 0 => angles -= 1,
            // A local class can follow the qualifier of its method: `A::f() const::B`.
            ' ' if outermost && !rest.starts_with(" const::") => start = at + 1,
            // An operator's own name may hold blanks and lone brackets.
            'o' if outermost && starts_operator(before, rest) => break,
            _ => {}
        }
    }
    &name[start..]
}

fn starts_operator(before: &str, rest: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    !before.ends_with(in_word)
        && rest.strip_prefix("operator").is_some_and(|after| !after.starts_with(in_word))
}

/// Where the last pair of parentheses opens.
fn parameters_start(full: &str) -> Option<usize> {
    let mut depth = 0;
    full[..=full.rfind(')')?].bytes().rposition(|byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth == 0
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(symbol: &str, full: &str, short: &str) {
        let name = KernelName::new(symbol);
        assert_eq!((name.full.as_str(), name.short.as_str()), (full, short));
    }

    #[test]
    fn hip_kernels_are_demangled() {
        check("_Z5saxpyifPKfPf.kd", "saxpy(int, float, float const*, float*)", "saxpy");
        check(
            "_ZN2ns4tileIfLj256ELm4ELln2ELi8ELb1EEEvPT_.kd",
            "void ns::tile<float, 256u, 4ul, -2l, 8, true>(float*)",
            "ns::tile<float, 256u, 4ul, -2l, 8, true>",
        );
        check(
            "_Z5applyIZ3runiEUliE_EvT_",
            "void apply<run(int)::{lambda(int)#1}>(run(int)::{lambda(int)#1})",
            "apply<run(int)::{lambda(int)#1}>",
        );
        check(
            "_Z1kIfENSt9enable_ifIXgtstT_Li2EEvE4typeEPS1_",
            "std::enable_if<((sizeof (float))>(2)), void>::type k<float>(float*)",
            "k<float>",
        );
        check("_Z1kIiJEEvT_", "void k<int>(int)", "k<int>");
        check("_ZL1kPf.intern.1a2b.kd", "k(float*)", "k");
        check("_Z4callPFvlE", "call(void (*)(long))", "call");
        check("_Z4halfPDF16_", "half(_Float16*)", "half");
    }

    #[test]
    fn openmp_kernels_are_named_after_their_function() {
        for ids in ["803_1c0a5f", "fd00_2b"] {
            check(
                &format!("__omp_offloading_{ids}__ZN12_GLOBAL__N_14vmulIiEEvPT_S2_S2_i_l54.kd"),
                "void (anonymous namespace)::vmul<int>(int*, int*, int*, int)",
                "(anonymous namespace)::vmul<int>",
            );
        }
        check("__omp_offloading_803_1c_main_l7_1.kd", "main", "main");
        check("__omp_offloading_803_1c_step_l2_l19.kd", "step_l2", "step_l2");
        check(
            "__omp_offloading_803_1c__ZNK1AltERKS__l3",
            "A::operator<(A const&) const",
            "A::operator<",
        );
    }

    #[test]
    fn other_symbols_stay_as_they_are() {
        for symbol in ["f", "quant_kernel_0", "_Znonsense", "", "größe", ")", "__omp_offloading_1"]
        {
            check(symbol, symbol, symbol);
        }
    }

    #[test]
    fn a_name_that_would_fill_the_memory_stays_mangled() {
        let doubling = |times| {
            let pairs = ('0'..='9').chain('A'..='Z').map(|last| format!("S_IS{last}_S{last}_E"));
            format!("_Z1f1AIiiE{}", pairs.take(times).collect::<String>())
        };
        check(&doubling(1), "f(A<int, int>, A<A<int, int>, A<int, int> >)", "f");
        check(&doubling(36), &doubling(36), &doubling(36));
    }

    #[test]
    fn only_the_runtimes_kernels_are_internal() {
        assert!(KernelName::new("__amd_rocclr_fillBufferAligned.kd").internal);
        assert!(KernelName::new("amdgcn.device.init.kd").internal);
        assert!(!KernelName::new("_Z4fillPf.kd").internal);
    }
}
