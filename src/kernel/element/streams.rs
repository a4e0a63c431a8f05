//! Requests for a launch on a stream, in the device's half of a CUDA or HIP file.
//!
//! `include/kerf/stream.h` leaves a kernel for each, which the host knows by name:
//!
//! ```text
//! call void @kerf_needs_entry(ptr @scale_kerf_expand, ptr @geometry)
//! ```

use crate::llvm::{Call, Function, Global, Module};

const NEEDS_ENTRY: &str = "kerf_needs_entry";

/// What kerf.hpp's initializers call, to find the initial value among the launch's parameters.
pub const LAUNCH_PARAMETERS: &str = "kerf_launch_parameters";

#[derive(Clone, Copy)]
pub struct StreamRequest {
    /// The entry point takes its place.
    pub stub: Function,
    /// Of a kernel's loop, of a graph's, or of [lines](super::Lines).
    pub placeholder: Function,
    /// A `struct kerf_geometry_`.
    pub geometry: Global,
}

impl StreamRequest {
    /// In module order.
    pub fn all(module: Module) -> Vec<StreamRequest> {
        let Some(marker) = module.function(NEEDS_ENTRY) else { return Vec::new() };
        let read = |call: Call| {
            let [placeholder, geometry] = call.args()[..] else { return None };
            let geometry = geometry.strip_casts().as_global()?;
            let is_geometry = geometry.value_type().fields() == [module.context().i64(); 5] && geometry.is_defined();
            let placeholder = placeholder.strip_casts().as_function().filter(|_| is_geometry)?;
            Some(StreamRequest { stub: call.function(), placeholder, geometry })
        };
        module
            .functions()
            .filter_map(|function| read(function.calls().find(|call| call.callee() == Some(marker))?))
            .collect()
    }

    /// Makes `entry` the kernel that the host launches, and tells the host these numbers.
    pub fn answer(self, entry: Function, geometry: [u64; 4]) {
        let (module, number) = (entry.module(), entry.context().i64());
        let identity = self.geometry.initializer().and_then(|fields| fields.member(4)).expect("a geometry");
        let fields = Vec::from_iter(geometry.map(|it| number.const_int(it)).into_iter().chain([identity]));
        self.geometry.set_initializer(self.geometry.value_type().const_aggregate(&fields));
        // No code on the device reads it any more.
        module.keep_alive(*self.geometry);
        entry.link_like(*self.stub);
        entry.supplant(self.stub);
    }
}
