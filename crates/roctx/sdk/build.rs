//! Gives the library AMD's soname.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,librocprofiler-sdk-roctx.so.1");
}
