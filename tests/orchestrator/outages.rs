//! An embedder or a catalog that fails for a while is reported, is never cached, and is recovered from.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use skill_core::Digest;
use skill_orchestrator::cue::{Embedder, Settings};
use skill_orchestrator::{Catalog, CatalogError, Conversation, Orchestrator, Query, Skill};

use super::{builder, search};

#[derive(Clone, Default)]
struct Service {
    is_down: Arc<AtomicBool>,
    largest_batch: Arc<AtomicUsize>,
}

impl Service {
    fn check(&self) -> Result<(), CatalogError> {
        if self.is_down.load(Relaxed) { Err(CatalogError::other("connection refused")) } else { Ok(()) }
    }
}

/// It knows one thing: that a tortoise is a slow query.
impl Embedder for Service {
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, CatalogError> {
        self.check()?;
        self.largest_batch.fetch_max(texts.len(), Relaxed);
        let is_slow = |text: &&str| text.contains("tortoise") || text.contains("sql-tuning");
        Ok(texts.iter().map(|text| vec![f32::from(is_slow(text))]).collect())
    }
}

fn warnings(chat: &mut Conversation) -> String {
    chat.take_diagnostics().iter().map(ToString::to_string).collect()
}

#[test]
fn an_embedder_works_with_examples_and_explanations_once_its_outage_is_over() {
    let (home, service, mut settings) = (tempfile::tempdir().unwrap(), Service::default(), Settings::default());
    settings.examples.insert("dockerfile".into(), vec!["repot the bonsai".into()]);
    let orchestrator = builder().home(home.path()).cue_settings(settings).embedder(service.clone()).build().unwrap();
    let mut chat = orchestrator.conversation();
    // The first outage meets the build, and the second a search.
    for _ in 0..2 {
        service.is_down.store(true, Relaxed);
        assert!(!search(&mut chat, "tortoise").contains("refused"));
        assert!(warnings(&mut chat).contains("connection refused"));
        service.is_down.store(false, Relaxed);
        assert!(search(&mut chat, "tortoise").contains("sql-tuning"));
    }
    assert!(search(&mut chat, "bonsai").contains("dockerfile"));
    let skill = orchestrator.library().find("sql-tuning").unwrap();
    assert!(orchestrator.index().unwrap().explain(&Query::new("tortoise"), skill).unwrap().meaning > 0.0);
    assert!((30..=128).contains(&service.largest_batch.load(Relaxed)));
}

#[derive(Clone)]
struct Database {
    service: Service,
    skills: [Skill; 1],
    digests: [Digest; 1],
}

const BODY: &str = "Prune the orchids.";

impl Catalog for Database {
    fn skills(&self) -> &[Skill] {
        &self.skills
    }

    fn digests(&self) -> &[Digest] {
        &self.digests
    }

    fn body(&self, _: &Skill) -> Result<String, CatalogError> {
        self.service.check().map(|()| BODY.to_owned())
    }
}

#[test]
fn bodies_that_could_not_be_read_are_indexed_as_soon_as_they_can_be() {
    let (home, service) = (tempfile::tempdir().unwrap(), Service::default());
    let skills = [Skill::new("gardener", "Tends gardens.")];
    let database = Database { service: service.clone(), skills, digests: [Digest::of(BODY)] };
    let open = || {
        let builder = Orchestrator::builder().home(home.path()).catalog(database.clone());
        builder.embedder(|_: &str| Vec::new()).build().unwrap().conversation()
    };
    let finds = |chat: &mut Conversation, word| !chat.search(Query::new(word)).unwrap().is_empty();

    service.is_down.store(true, Relaxed);
    let mut chat = open();
    assert!(finds(&mut chat, "gardens") && !finds(&mut chat, "orchids"));
    assert!(warnings(&mut chat).contains("connection refused"));
    service.is_down.store(false, Relaxed);
    assert!(finds(&mut open(), "orchids"), "the cache kept the outage");
    assert!(finds(&mut chat, "orchids"));
    assert_eq!(warnings(&mut chat), "");
}
