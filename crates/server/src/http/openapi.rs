//! The OpenAPI description, from the types that the routes take and give.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use super::Refusal;

pub(super) struct Description {
    schemas: SchemaGenerator,
    paths: Value,
}

impl Description {
    pub fn new() -> Self {
        let settings = SchemaSettings::draft2020_12()
            .for_serialize()
            .with(|own| own.definitions_path = "/components/schemas".into());
        Self { schemas: settings.into_generator(), paths: json!({}) }
    }

    pub fn plain(&mut self, method: &str, path: &str, status: &str, summary: &str) {
        self.paths[path][method] =
            json!({ "summary": summary, "responses": { status: { "description": "Done" } } });
    }

    pub fn json<Query: JsonSchema, Answer: JsonSchema>(
        &mut self,
        method: &str,
        path: &str,
        summary: &str,
    ) {
        let inline = SchemaSettings::draft2020_12().with(|own| own.inline_subschemas = true);
        let query = Value::from(inline.into_generator().into_root_schema_for::<Query>());
        let parameters =
            query["properties"].as_object().into_iter().flatten().map(|(name, schema)| {
                let is_required =
                    query["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
                json!({ "name": name, "in": "query", "required": is_required, "schema": schema })
            });
        let response = |description, schema| json!({ "description": description, "content": { "application/json": { "schema": schema } } });
        let operation = &mut self.paths[path][method];
        *operation = json!({
            "summary": summary,
            "parameters": Vec::from_iter(parameters),
            "responses": {
                "200": response("Done", self.schemas.subschema_for::<Answer>()),
                "default": response("Refused", self.schemas.subschema_for::<Refusal>()),
            },
        });
        if method == "post" {
            operation["requestBody"] =
                json!({ "required": true, "content": { "application/octet-stream": {} } });
        }
    }

    pub fn finish(mut self) -> String {
        let description = json!({
            "openapi": "3.1.0",
            "info": { "title": "sparkwhy-server", "version": env!("CARGO_PKG_VERSION") },
            "security": [{}, { "token": [] }],
            "paths": self.paths,
            "components": {
                "schemas": self.schemas.take_definitions(true),
                "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            },
        });
        description.to_string()
    }
}
