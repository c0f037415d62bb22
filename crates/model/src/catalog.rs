//! The models that sessions may choose from.

use remuda_proto::{
    calls::{ModelCatalog, ModelGroup, ModelInfo},
    events::ModelRef,
};

use crate::Model;

pub struct Catalog {
    pub default: Model,
    pub others: Vec<Model>,
}

impl Catalog {
    pub fn all(&self) -> impl Iterator<Item = &Model> {
        [&self.default].into_iter().chain(&self.others)
    }

    pub fn find(&self, wanted: &ModelRef) -> Option<&Model> {
        self.all().find(|model| model.reference() == *wanted)
    }

    pub fn describe(&self) -> ModelCatalog {
        let mut groups: Vec<ModelGroup> = Vec::new();
        for model in self.all() {
            let ModelRef { provider, model: id } = model.reference();
            let info = ModelInfo { name: id.clone(), id, context_window: model.context_window() };
            match groups.iter_mut().find(|group| group.id == provider) {
                Some(group) => group.models.push(info),
                None => groups.push(ModelGroup { name: provider.clone(), id: provider, models: vec![info] }),
            }
        }
        let routable_providers = groups.iter().map(|group| group.id.clone()).collect();
        ModelCatalog { default: self.default.reference(), routable_providers, groups, failures: Vec::new() }
    }
}
