//! Writes the JavaScript bindings of the engine to `generated/`.
//!
//! The `wasm-bindgen` program does the same, but it would have to be installed first, in exactly the version of the lock file.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path("target/wasm32-unknown-unknown/release/roomwalk_wasm.wasm")
        .web(true)?
        .typescript(true)
        .remove_name_section(true)
        .omit_default_module_path(true)
        .generate("generated")?;
    Ok(())
}
