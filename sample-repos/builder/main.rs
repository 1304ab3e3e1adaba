//! `cargo run --example samples` builds every recipe into `sample-repos/built/`.

#[allow(dead_code, reason = "the tests use more of it")]
mod history;
mod recipe;

use std::fs;
use std::path::Path;

fn main() -> std::io::Result<()> {
    let recipes = Path::new(env!("CARGO_MANIFEST_DIR")).join("sample-repos");
    for entry in fs::read_dir(&recipes)? {
        let file = entry?.path();
        if file.extension().is_some_and(|extension| extension == "recipe") {
            let folder = recipes.join("built").join(file.file_stem().unwrap_or_default());
            if folder.exists() {
                fs::remove_dir_all(&folder)?;
            }
            recipe::play(&fs::read_to_string(&file)?, &mut history::History::init(&folder, &[]));
            println!("{}", folder.display());
        }
    }
    Ok(())
}
