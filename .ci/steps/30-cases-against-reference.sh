reference=$(.ci/reference)
cargo cases --reference "$reference"
