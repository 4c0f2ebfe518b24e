fn main() -> std::process::ExitCode {
    mealybug::main()
}
