//! Many entry points, inputs and outputs, and what they reach.

use super::{Source, each, function};

fn list(count: usize) -> String {
    each(count, |i| format!(" %v{i}"))
}

fn outputs(count: usize) -> String {
    "%p = OpTypePointer Output %f32\n".to_owned() + &each(count, |i| format!("%v{i} = OpVariable %p Output\n"))
}

fn vertex_shader(count: usize) -> String {
    format!("OpEntryPoint Vertex %main \"main\"{}\n", list(count))
}

/// Vertex shaders that each list these variables and run this body.
fn many_vertex_shaders(count: usize, interface: &str, body: impl Fn(usize) -> String) -> Source {
    let entry = each(count, |i| format!("OpEntryPoint Vertex %e{i} \"e{i}\"{interface}\n"));
    Source { entry, functions: each(count, |i| function(&format!("e{i}"), &body(i))), ..Source::default() }
}

fn call_chain(count: usize, body: impl Fn(usize) -> String) -> String {
    each(count, |i| function(&format!("g{i}"), &format!("{}%c{i} = OpFunctionCall %void %g{}\n", body(i), i + 1)))
        + &function(&format!("g{count}"), "")
}

shapes! {
    fn shared_locations(count) {
        let place = |i| format!("OpDecorate %v{i} Location {}\nOpDecorate %v{i} Component {}\n", (count - 1 - i) / 4, i % 4);
        Source { entry: vertex_shader(count), notes: each(count, place), globals: outputs(count), ..Source::default() }
    }

    fn captured_outputs(count) {
        let capture = |i| format!(
            "OpDecorate %v{i} Location {i}\nOpDecorate %v{i} XfbBuffer 0\nOpDecorate %v{i} XfbStride {}\nOpDecorate %v{i} Offset {}\n",
            4 * count, i * 7919 % count * 4
        );
        let (head, entry) = ("OpCapability TransformFeedback\n".into(), vertex_shader(count) + "OpExecutionMode %main Xfb\n");
        Source { head, entry, notes: each(count, capture), globals: outputs(count), ..Source::default() }
    }

    fn outputs_of_a_deep_array(count) {
        let arrays = each(count, |i| format!("%a{} = OpTypeArray %a{i} %1\n", i + 1));
        let globals = format!("%a0 = OpTypeVector %f32 4\n{arrays}") + &outputs(count).replace("%f32", &format!("%a{count}"));
        let notes = each(count, |i| format!("OpDecorate %v{i} Location {i}\n"));
        Source { entry: vertex_shader(count), notes, globals, ..Source::default() }
    }

    fn entry_points_with_built_ins(count) {
        let notes = "OpDecorate %s Block\nOpMemberDecorate %s 0 BuiltIn Position\nOpMemberDecorate %s 1 BuiltIn PointSize\n".into();
        let globals = "%v4 = OpTypeVector %f32 4\n%s = OpTypeStruct %v4 %f32\n%p = OpTypePointer Output %s\n%v = OpVariable %p Output\n".into();
        Source { notes, globals, ..many_vertex_shaders(count, " %v", |i| format!("%l{i} = OpLoad %s %v\n")) }
    }

    fn entry_points_over_a_call_chain(count) {
        let source = many_vertex_shaders(count, "", |i| format!("%r{i} = OpFunctionCall %void %g0\n"));
        Source { functions: source.functions + &call_chain(count, |_| String::new()), ..source }
    }

    /// Each function is one that the module's other entry point could not call.
    fn restricted_functions(count) {
        let entry = "OpEntryPoint Fragment %main \"main\"\nOpEntryPoint Vertex %other \"other\"\nOpExecutionMode %main OriginUpperLeft\n".into();
        let functions = function("other", "") + &call_chain(count, |i| format!("%d{i} = OpDPdx %f32 %half\n"));
        Source { entry, body: "%r = OpFunctionCall %void %g0\n".into(), functions, ..Source::default() }
    }

    fn functions_with_globals(count) {
        let globals = outputs(count).replace("Output", "Private");
        let functions = call_chain(count, |i| format!("OpStore %v{i} %half\nOpStore %v{} %half\n", i * 7919 % count));
        Source { globals, body: "%r = OpFunctionCall %void %g0\n".into(), functions, ..Source::default() }
    }
}
