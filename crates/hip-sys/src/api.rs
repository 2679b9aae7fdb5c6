//! The functions of the HIP API by name, for those who need no runtime.

/// A function that HIP reports to a tracer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function {
    /// Its name in C.
    pub name: &'static str,
    /// Whether it may wait for the GPU.
    pub blocking: bool,
    /// Where its stream argument lies in a [`CallData`](crate::tracer::CallData), in bytes.
    pub stream_offset: Option<usize>,
}

/// Every known function, sorted by name.
pub fn functions() -> impl Iterator<Item = Function> {
    include_str!("functions.txt").lines().filter(|line| !line.starts_with('#')).map(|line| {
        let (name, traits) = line.split_once(' ').unwrap_or((line, ""));
        Function {
            name,
            blocking: traits.starts_with("blocking"),
            stream_offset: traits.split_once("stream=").and_then(|(_, at)| at.parse().ok()),
        }
    })
}

/// The function of this name. The search is linear: look a name up once and keep the answer.
pub fn function(name: &str) -> Option<Function> {
    functions().find(|function| function.name == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_trait_is_read() {
        let traits = |name| function(name).map(|found| (found.blocking, found.stream_offset));
        assert_eq!(traits("hipMalloc"), Some((false, None)));
        assert_eq!(traits("hipMemcpy"), Some((true, None)));
        assert_eq!(traits("hipMemcpyAsync"), Some((false, Some(48))));
        assert_eq!(traits("hipStreamSynchronize"), Some((true, Some(16))));
        assert_eq!(traits("hipMemcopy"), None);
    }

    #[test]
    fn names_are_sorted_and_unique() {
        assert!(functions().is_sorted_by(|a, b| a.name < b.name));
    }
}
