//! Loading libgcc_s is a fourteenth of a run on one small file, so the unwinder is linked in.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target_has = |key: &str, value: &str| std::env::var(key).is_ok_and(|own| own == value);
    if target_has("CARGO_CFG_TARGET_OS", "linux") && target_has("CARGO_CFG_TARGET_ENV", "gnu") {
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
