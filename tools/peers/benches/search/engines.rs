//! The three engines, each given a skill's name, description and body.

use skill_core::{Library, Query, Router};
use tantivy::collector::TopDocs;
use tantivy::query::{BooleanQuery, BoostQuery, TermQuery};
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Language, LowerCaser, SimpleTokenizer, Stemmer, StopWordFilter, TextAnalyzer};
use tantivy::{Searcher, Term, doc};

const LIMIT: usize = 5;

pub trait Engine {
    const NAME: &str;

    fn index(library: &Library) -> Self;

    /// Searches, and says how many hits there are.
    fn top_five(&mut self, query: &str) -> usize;
}

pub struct Ours(skill_cue::Index);

impl Engine for Ours {
    const NAME: &str = "skill-cue";

    fn index(library: &Library) -> Self {
        Self(skill_cue::Index::new(library))
    }

    fn top_five(&mut self, query: &str) -> usize {
        self.0.search(&Query::new(query).limit(LIMIT)).unwrap().len()
    }
}

/// In memory, with stems and stop words, storing neither text nor positions, and queried without its parser.
pub struct Tantivy {
    searcher: Searcher,
    analyzer: TextAnalyzer,
    fields: [(Field, f32); 3],
}

impl Engine for Tantivy {
    const NAME: &str = "tantivy";

    fn index(library: &Library) -> Self {
        const WRITER_BYTES: usize = 1 << 30;
        let analyzer = TextAnalyzer::builder(SimpleTokenizer::default())
            .filter(LowerCaser)
            .filter(StopWordFilter::new(Language::English).unwrap())
            .filter(Stemmer::new(Language::English))
            .build();
        let indexing = TextFieldIndexing::default().set_tokenizer("english");
        let options =
            TextOptions::default().set_indexing_options(indexing.set_index_option(IndexRecordOption::WithFreqs));
        let mut schema = Schema::builder();
        let [name, description, body] =
            ["name", "description", "body"].map(|field| schema.add_text_field(field, options.clone()));
        let index = tantivy::Index::create_in_ram(schema.build());
        index.tokenizers().register("english", analyzer.clone());

        let mut writer = index.writer(WRITER_BYTES).unwrap();
        for (id, skill) in library.iter() {
            let text = library.body(id).unwrap();
            writer.add_document(doc!(name => skill.name(), description => skill.description(), body => text)).unwrap();
        }
        writer.commit().unwrap();
        let searcher = index.reader().unwrap().searcher();
        Self { searcher, analyzer, fields: [(name, 4.0), (description, 1.0), (body, 0.2)] }
    }

    fn top_five(&mut self, query: &str) -> usize {
        let mut words = Vec::new();
        self.analyzer.token_stream(query).process(&mut |token| words.push(token.text.clone()));
        words.sort_unstable();
        words.dedup();
        let clause = |word: &str, (field, weight)| -> Box<dyn tantivy::query::Query> {
            let term = TermQuery::new(Term::from_field_text(field, word), IndexRecordOption::WithFreqs);
            Box::new(BoostQuery::new(Box::new(term), weight))
        };
        let clauses = words.iter().flat_map(|word| self.fields.map(|field| clause(word, field)));
        self.searcher
            .search(&BooleanQuery::union(clauses.collect()), &TopDocs::with_limit(LIMIT).order_by_score())
            .unwrap()
            .len()
    }
}

/// It has no fields, so the three are joined. Its scorer is used directly, as its engine copies each hit's text.
pub struct Bm25 {
    embedder: bm25::Embedder,
    scorer: bm25::Scorer<usize>,
}

impl Engine for Bm25 {
    const NAME: &str = "bm25";

    fn index(library: &Library) -> Self {
        const BYTES_PER_TERM: f32 = 10.0;
        let text = |(id, skill): (_, &skill_core::Skill)| {
            [skill.name(), skill.description(), &library.body(id).unwrap()].join("\n")
        };
        let texts: Vec<String> = library.iter().map(text).collect();
        let mean_terms = texts.iter().map(String::len).sum::<usize>() as f32 / texts.len() as f32 / BYTES_PER_TERM;
        let embedder: bm25::Embedder = bm25::EmbedderBuilder::with_avgdl(mean_terms).build();
        let mut scorer = bm25::Scorer::new();
        texts.iter().enumerate().for_each(|(id, text)| scorer.upsert(&id, embedder.embed(text)));
        Self { embedder, scorer }
    }

    fn top_five(&mut self, query: &str) -> usize {
        self.scorer.matches(&self.embedder.embed(query)).len().min(LIMIT)
    }
}
