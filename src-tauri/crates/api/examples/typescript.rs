//! Prints the window's types. `scripts/generate` runs it.

fn main() {
    print!("{}", worktray_api::typescript());
}
