//! Describes the catalog to other languages. The results are checked in, and a test keeps them current.

use std::collections::BTreeMap;

use schemars::SchemaGenerator;
use serde_json::{Value, json};
use ts_rs::{Config, TS, TypeVisitor};

use crate::{
    catalog::{self, Call, Endpoint, Stream, Visitor},
    envelope::{ClientFrame, ServerFrame},
    projections,
};

struct Description {
    config: Config,
    declarations: BTreeMap<String, String>,
    /// The members of the TypeScript interfaces `Calls` and `Streams`.
    members: BTreeMap<&'static str, String>,
    schemas: SchemaGenerator,
    endpoints: Value,
}

impl Description {
    fn endpoint<E: Endpoint>(&mut self, table: &'static str) {
        self.visit::<E>();
        self.visit::<E::Output>();
        let (args, output) = (E::name(&self.config), E::Output::name(&self.config));
        let member = format!("  {:?}: {{ key: {:?}; args: {args}; output: {output} }};\n", E::NAME, E::ARGS_KEY);
        self.members.entry(table).or_default().push_str(&member);
        self.endpoints[table.to_lowercase()][E::NAME] = json!({
            "key": E::ARGS_KEY,
            "args": self.schemas.subschema_for::<E>(),
            "output": self.schemas.subschema_for::<E::Output>(),
        });
    }
}

impl Visitor for Description {
    fn call<C: Call>(&mut self) {
        self.endpoint::<C>("Calls");
    }

    fn stream<S: Stream>(&mut self) {
        self.endpoint::<S>("Streams");
    }
}

impl TypeVisitor for Description {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() {
            let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            if self.declarations.insert(T::ident(&self.config), declaration).is_none() {
                T::visit_dependencies(self);
            }
        }
        T::visit_generics(self);
    }
}

#[test]
fn the_generated_files_are_current() {
    let mut all = Description {
        config: Config::new().with_large_int("number"),
        declarations: BTreeMap::new(),
        members: BTreeMap::new(),
        schemas: SchemaGenerator::default(),
        endpoints: json!({"$schema": "https://json-schema.org/draft/2020-12/schema"}),
    };
    catalog::visit(&mut all);
    all.visit::<ClientFrame>();
    all.visit::<ServerFrame>();
    all.visit::<crate::calls::Receipt>();
    all.visit::<crate::calls::ImportResult>();
    projections::visit(&mut all);

    let mut typescript = vec!["// Generated from proto/ by `./check generate`. Do not edit.\n".to_owned()];
    typescript.extend(all.members.iter().map(|(table, members)| format!("export interface {table} {{\n{members}}}\n")));
    typescript.extend(all.declarations.into_values());
    all.endpoints["$defs"] = all.schemas.take_definitions(true).into();

    let files = [
        ("../web/src/generated/protocol.ts", typescript.join("\n")),
        ("schema.json", format!("{:#}\n", all.endpoints)),
    ];
    for (path, text) in files {
        if std::env::var_os("GENERATE").is_some() {
            std::fs::write(path, &text).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == text, "{path} is out of date: run `./check generate`");
    }
}
