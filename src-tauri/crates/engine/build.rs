fn main() {
    // sqlx embeds the migrations, but cannot tell Cargo about a new file.
    println!("cargo::rerun-if-changed=migrations");
}
