use std::process::Command;

#[test]
fn only_the_valid_shader_is_loaded() {
    let good = include_bytes!("../../shaders/histogram.spv");
    // The header, OpCapability Shader, OpMemoryModel, and then as many empty structs as fit.
    let mut greedy = vec![0x0723_0203, 0x0001_0000, 0, 100_001, 0, 2 << 16 | 17, 1, 3 << 16 | 14, 0, 1];
    greedy.extend((1..=100_000).flat_map(|id: u32| [2 << 16 | 30, id]));
    let greedy: Vec<u8> = greedy.iter().flat_map(|word| word.to_le_bytes()).collect();
    let files: [(&str, &[u8], &str); 4] = [
        ("cut.spv", &good[..good.len() - 4], "skipped \"cut.spv\": the module ends inside"),
        ("good.spv", good, "loaded \"good.spv\""),
        ("greedy.spv", &greedy, "skipped \"greedy.spv\": the scratch memory is too small"),
        ("huge.spv", &vec![0; 2 << 20], "skipped \"huge.spv\": it is over"),
    ];
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes, _)| std::fs::write(folder.path().join(name), bytes).unwrap());

    let output = Command::new(env!("CARGO_BIN_EXE_game-runtime")).arg(folder.path()).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && printed.lines().count() == files.len(), "{printed}");
    assert!(printed.lines().zip(files).all(|(line, (.., start))| line.starts_with(start)), "{printed}");
}
