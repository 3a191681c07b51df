fn main() -> std::process::ExitCode {
    worktray_cli::main()
}
