//! Gives the library AMD's soname and version node. A second version script needs lld, which is
//! rustc's default linker on x86-64 Linux.

fn main() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/versions.map");
    println!("cargo::rerun-if-changed=versions.map");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libroctx64.so.4");
    println!("cargo::rustc-cdylib-link-arg=-Wl,--version-script={script}");
}
