use serde::Serialize;

/// What an id means.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Explanation {
    pub id: String,
    /// Such as "cause (data)", "symptom" or "rule".
    pub kind: String,
    pub meaning: String,
    pub details: Vec<String>,
    pub fixes: Vec<String>,
}
