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
    /// For the reference: each endpoint's table and name, and the types of its arguments and its output.
    signatures: Vec<(&'static str, &'static str, String, String)>,
}

const REFERENCE: &str = "../docs/api.md";
/// What comes before this line of the reference is written by hand.
const GENERATED_BELOW: &str = "<!-- The rest is generated from proto/ by `./check generate`. -->\n";

/// On one line where that is short, and with each comment on a line of its own otherwise.
fn compact(declaration: &str) -> String {
    let lines: Vec<_> = declaration.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let joined = lines.join("\n").replace("/**\n* ", "/** ").replace("\n*/", " */").replace("\n* ", " ");
    let indent =
        |line: &str| if line.contains("export type") { line.replace("export ", "") } else { format!("  {line}") };
    joined.lines().map(indent).collect::<Vec<_>>().join("\n").trim_start().replace(", }", " }") + "\n"
}

impl Description {
    fn endpoint<E: Endpoint>(&mut self, table: &'static str) {
        self.visit::<E>();
        self.visit::<E::Output>();
        let (args, output) = (E::name(&self.config), E::Output::name(&self.config));
        let member = format!("  {:?}: {{ key: {:?}; args: {args}; output: {output} }};\n", E::NAME, E::ARGS_KEY);
        self.signatures.push((table, E::NAME, args, output));
        self.members.entry(table).or_default().push_str(&member);
        self.endpoints[table.to_lowercase()][E::NAME] = json!({
            "key": E::ARGS_KEY,
            "args": self.schemas.subschema_for::<E>(),
            "output": self.schemas.subschema_for::<E::Output>(),
        });
    }

    fn reference(&self) -> String {
        let written = std::fs::read_to_string(REFERENCE).unwrap();
        let mut page = format!("{}{GENERATED_BELOW}", written.split_once(GENERATED_BELOW).unwrap().0);
        let mut unshown = self.declarations.clone();
        let mut signatures = self.signatures.clone();
        signatures.sort();
        for group in signatures.chunk_by(|one, other| one.0 == other.0) {
            page += &format!("\n## {}\n", group[0].0);
            for (table, name, args, output) in group {
                let gives = if *table == "Calls" { "answers" } else { "sends items of" };
                let own: String =
                    [args, output].iter().filter_map(|name| unshown.remove(*name)).map(|text| compact(&text)).collect();
                page += &format!("\n### `{name}`\n\nTakes `{args}`, {gives} `{output}`.\n");
                if !own.is_empty() {
                    page += &format!("\n```ts\n{own}```\n");
                }
            }
        }
        let rest: Vec<_> = unshown.values().map(|text| compact(text)).collect();
        page + &format!("\n## Other types\n\n```ts\n{}```\n", rest.join("\n"))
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
        signatures: Vec::new(),
        schemas: SchemaGenerator::default(),
        endpoints: json!({"$schema": "https://json-schema.org/draft/2020-12/schema"}),
    };
    catalog::visit(&mut all);
    all.visit::<ClientFrame>();
    all.visit::<ServerFrame>();
    all.visit::<crate::calls::Receipt>();
    all.visit::<crate::calls::ImportResult>();
    projections::visit(&mut all);

    let reference = all.reference();
    let mut typescript = vec!["// Generated from proto/ by `./check generate`. Do not edit.\n".to_owned()];
    typescript.extend(all.members.iter().map(|(table, members)| format!("export interface {table} {{\n{members}}}\n")));
    typescript.extend(all.declarations.into_values());
    all.endpoints["$defs"] = all.schemas.take_definitions(true).into();

    let files = [
        ("../web/src/generated/protocol.ts", typescript.join("\n")),
        (REFERENCE, reference),
        ("schema.json", format!("{:#}\n", all.endpoints)),
    ];
    for (path, text) in files {
        if std::env::var_os("GENERATE").is_some() {
            std::fs::write(path, &text).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == text, "{path} is out of date: run `./check generate`");
    }
}
