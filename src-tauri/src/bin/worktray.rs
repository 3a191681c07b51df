#[path = "../pages.rs"]
mod pages;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    worktray_server::set_pages(pages::find);
    worktray_cli::main()
}
