//! The OpenAPI document, generated from the list of operations.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::{OPERATIONS, Reach};

pub fn openapi() -> Value {
    // OpenAPI 3.1 takes JSON Schema 2020-12 as it is.
    let mut settings = SchemaSettings::draft2020_12();
    settings.definitions_path = "/components/schemas".into();
    let mut generator = settings.into_generator();
    let body = |schema: Value| json!({ "application/json": { "schema": schema } });
    let error = generator.subschema_for::<worktray_engine::Error>();
    let error =
        json!({ "type": "object", "required": ["error"], "properties": { "error": error } });

    let mut paths = Map::new();
    for operation in OPERATIONS.iter().filter(|operation| operation.reach == Reach::Anywhere) {
        let [request, reply] = (operation.schemas)(&mut generator);
        let post = json!({
            "operationId": operation.name,
            "summary": operation.summary,
            "description": format!("Needs the {} role.", operation.right.name()),
            "requestBody": { "required": true, "content": body(request.into()) },
            "responses": {
                "200": { "description": "Done", "content": body(reply.into()) },
                "default": { "description": "Refused", "content": body(error.clone()) },
            },
        });
        paths.insert(format!("/api/v1/{}", operation.name), json!({ "post": post }));
    }
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Worktray", "version": env!("CARGO_PKG_VERSION") },
        "security": [{ "token": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "schemas": generator.take_definitions(true),
        },
    })
}
