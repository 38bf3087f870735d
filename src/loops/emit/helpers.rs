//! Links the functions of a file in `runtime/` into a module that calls them.

use crate::generated;
use crate::llvm::Module;

pub struct Library {
    pub bitcode: &'static [u8],
    pub names: &'static [&'static str],
}

pub const THREADS: Library = Library {
    bitcode: include_bytes!(concat!(env!("OUT_DIR"), "/threads.bc")),
    names: &["ferrite_thread_count", "ferrite_share"],
};

impl Library {
    pub fn is_available(&self, module: Module) -> bool {
        module.suits_runtime() && self.has_free_names(module)
    }

    pub fn has_free_names(&self, module: Module) -> bool {
        !self.names.iter().any(|name| module.shadows(name))
    }

    /// Defines the helpers, if some nest calls one. Only a module pass may.
    pub fn link(&self, module: Module) {
        let is_called = |name: &&str| {
            module.function(name).is_some_and(|helper| helper.is_declaration() && helper.is_used())
        };
        if !self.names.iter().any(is_called) {
            return;
        }
        let helpers = module.link(self.bitcode);
        generated::adapt(&helpers);
        helpers.into_iter().for_each(generated::mark);
        for name in self.names {
            let helper = module.function(name).expect("the runtime defines it");
            helper.make_internal();
            helper.add_attribute("noinline");
            helper.rename(&name.replace("ferrite_", "ferrite."));
        }
    }
}
