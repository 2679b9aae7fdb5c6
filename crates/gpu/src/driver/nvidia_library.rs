//! Finds NVIDIA's libraries, which are often off the loader's search path.

use std::env;
use std::path::PathBuf;

use libloading::Library;

use super::Named;
use crate::{Error, Result};

/// The empty one stands for the loader's own search.
const FOLDERS: [&str; 3] = ["", "/usr/local/cuda/lib64", "/usr/local/nvidia/lib64"];

/// A library that stays loaded for good.
#[derive(Clone, Copy)]
pub struct NvidiaLibrary(&'static Library);

impl NvidiaLibrary {
    /// Opens the first of `sonames` that is anywhere; `what` names it for the user.
    pub fn open(what: &str, sonames: &[String]) -> Result<Self> {
        let toolkit = env::var_os("CUDA_PATH").map(|root| PathBuf::from(root).join("lib64"));
        let folders: Vec<_> = toolkit.into_iter().chain(FOLDERS.map(PathBuf::from)).collect();
        let mut reasons = Vec::new();
        for path in sonames.iter().flat_map(|name| folders.iter().map(move |it| it.join(name))) {
            // SAFETY: NVIDIA's initialisers ask nothing of the thread that loads them.
            match unsafe { Library::new(&path) } {
                Ok(library) => return Ok(Self(Box::leak(Box::new(library)))),
                Err(reason) if path.is_relative() || path.exists() => {
                    reasons.push(reason.to_string())
                }
                Err(_) => {}
            }
        }
        Err(Error::Load(format!("cannot load {what}: {}", reasons.join("; "))))
    }

    /// # Safety
    /// `F` is the type of the function.
    pub unsafe fn named<F: Copy>(self, name: &'static str) -> Result<Named<F>> {
        // SAFETY: the caller's promise, and the library is never closed.
        match unsafe { self.0.get::<F>(name.as_bytes()) } {
            Ok(function) => Ok(Named { name, function: *function }),
            Err(reason) => Err(Error::Load(format!("CUDA is too old or incomplete: {reason}"))),
        }
    }
}
