//! A server for many tenants. Its skills are in an async store, it has its own names for the tools, a plugin hides
//! access keys, and it keeps no conversation in memory: each step resumes from saved JSON, as it would on another machine.
//!
//! `cargo run --example server`

use serde_json::{Value, json};
use skill_orchestrator::{
    Action, Catalog, CatalogError, Context, Conversation, HookResult, Hooks, Orchestrator, Plugin, Skill, ToolCall,
    ToolNames, ToolResult, Verdict,
};
use tokio::runtime::Handle;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Stands for a database table: tenant, name, description, body.
const ROWS: [[&str; 4]; 3] = [
    ["shop", "refund", "Refund an order", "You must load the `verify` skill first. Then refund to the original card."],
    ["shop", "verify", "Check who a caller is", "Ask for the order number and the postcode."],
    ["clinic", "booking", "Book an appointment", "Offer the three earliest free slots."],
];

async fn fetch_body(name: &str) -> Result<String, Failure> {
    tokio::task::yield_now().await;
    Ok(ROWS.iter().find(|row| row[1] == name).ok_or("no such row")?[3].to_owned())
}

struct Store {
    skills: Vec<Skill>,
    runtime: Handle,
}

impl Catalog for Store {
    fn skills(&self) -> &[Skill] {
        &self.skills
    }

    /// This may wait for the runtime because the library is only ever called inside `spawn_blocking`.
    fn body(&self, skill: &Skill) -> Result<String, CatalogError> {
        self.runtime.block_on(fetch_body(skill.name())).map_err(CatalogError::other)
    }
}

/// If this failed, the result would be withheld and not sent as it is.
struct Redactor;

impl Plugin for Redactor {
    fn name(&self) -> &str {
        "redactor"
    }

    fn start(&self, _saved: Option<&Value>) -> HookResult<Box<dyn Hooks>> {
        Ok(Box::new(Self))
    }
}

impl Hooks for Redactor {
    fn after_tool(&mut self, _: &ToolCall, result: &ToolResult, _: &mut Context) -> HookResult<Option<String>> {
        let keys = result.text.split_whitespace().filter(|word| word.starts_with("sk-"));
        Ok(Some(keys.fold(result.text.clone(), |text, key| text.replace(key, "[hidden]"))))
    }
}

/// What the server stores about one conversation.
struct Session {
    tenant: Orchestrator,
    saved: String,
}

impl Session {
    fn new(shared: &Orchestrator, tenant: &'static str) -> Result<Self, Failure> {
        let tenant = shared.only(move |skill| skill.pack() == Some(tenant))?;
        Ok(Self { saved: serde_json::to_string(&tenant.conversation().save())?, tenant })
    }

    /// Resumes the conversation, does one piece of `work` off the async threads, and saves it again.
    async fn step<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Conversation) -> T + Send + 'static,
    ) -> Result<T, Failure> {
        let mut chat = self.tenant.resume(serde_json::from_str(&self.saved)?);
        let (answer, mut chat) = tokio::task::spawn_blocking(move || (work(&mut chat), chat)).await?;
        chat.take_events().iter().for_each(|event| eprintln!("{}", json!(event)));
        chat.take_diagnostics().iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
        self.saved = serde_json::to_string(&chat.save())?;
        Ok(answer)
    }

    /// One request to the model, which answers with `call`. Returns what the model gets back.
    async fn call(&mut self, call: ToolCall) -> Result<String, Failure> {
        self.step(Conversation::step).await?;
        self.step(move |chat| match chat.before_tool(&call) {
            Verdict::Block(reason) => reason,
            Verdict::Allow => {
                let result = chat.call_tool(&call).unwrap_or_else(run_job);
                chat.after_tool(&call, &result).unwrap_or(result.text)
            }
        })
        .await
    }
}

/// Stands for the server's own tool.
fn run_job() -> ToolResult {
    let passing: String = (0..200).map(|n| format!("test refunds::case_{n} ... ok\n")).collect();
    ToolResult::ok(format!("using the key sk-12345\n{passing}test result: ok. 200 passed; 0 failed\n"))
}

#[tokio::main]
async fn main() -> Result<(), Failure> {
    let skills = ROWS.iter().map(|[tenant, name, about, _]| Skill::new(name, about).with_pack(tenant)).collect();
    let names = ToolNames { search: "find_playbook".into(), load: "open_playbook".into(), ..ToolNames::default() };
    let builder = Orchestrator::builder().catalog(Store { skills, runtime: Handle::current() });
    let shared = builder.tool_names(names).plugin(Redactor).token_saver(true).build()?;

    for tenant in ["shop", "clinic"] {
        let mut session = Session::new(&shared, tenant)?;
        let prompt = "please refund this order";
        println!("=== {tenant}\n{}", session.step(|chat| chat.on_prompt(prompt).message(prompt)).await??);
        for _ in 0..2 {
            println!("{}", session.call(ToolCall::new("open_playbook", json!({ "name": "refund" }))).await?);
        }
        let job = ToolCall::new("run_job", json!({ "job": 7 })).with_action(Action::command("cargo test"));
        println!("{}", session.call(job.with_id("call-1")).await?);
    }
    Ok(())
}
