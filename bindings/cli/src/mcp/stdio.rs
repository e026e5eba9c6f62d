//! MCP's lines on standard input and output. Unlike `rmcp`'s own transport, this one answers every line that it
//! cannot use with a protocol error, under the request's id if it has one, so that no client waits in vain.

use std::io::{BufRead, Result, Write};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::mpsc;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;

pub(super) struct Stdio(mpsc::Receiver<ClientJsonRpcMessage>);

impl Stdio {
    pub(super) fn new() -> Self {
        let (sender, receiver) = mpsc::channel(1);
        std::thread::spawn(move || {
            let lines = std::io::stdin().lock().split(b'\n').map_while(Result::ok);
            let mut has_begun = false;
            for line in lines.filter(|line| !line.trim_ascii().is_empty()) {
                let Some(message) = parse(&line) else { continue };
                // Until the first request, anything else would end the server.
                has_begun |= matches!(message, ClientJsonRpcMessage::Request(_));
                if has_begun && sender.blocking_send(message).is_err() {
                    break;
                }
            }
        });
        Self(receiver)
    }
}

#[derive(Deserialize)]
struct Addressed {
    id: Value,
}

/// The message on `line`. If it has none, the client is told.
fn parse(line: &[u8]) -> Option<ClientJsonRpcMessage> {
    let (id, code, message) = match serde_json::from_slice::<Value>(line) {
        Ok(value) => match ClientJsonRpcMessage::deserialize(&value) {
            Ok(message) => return Some(message),
            Err(_) => (value["id"].clone(), INVALID_REQUEST, "Invalid request".to_owned()),
        },
        // A line that fails only on half a surrogate pair, or on its depth, still shows its id.
        Err(error) => (
            serde_json::from_slice(line).map_or(Value::Null, |Addressed { id }| id),
            PARSE_ERROR,
            format!("Parse error: {error}"),
        ),
    };
    write(&json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })).ok();
    None
}

fn write(message: &impl Serialize) -> Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    std::io::stdout().lock().write_all(&line)
}

impl Transport<RoleServer> for Stdio {
    type Error = std::io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = Result<()>> + Send + 'static {
        std::future::ready(write(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.0.recv().await
    }

    async fn close(&mut self) -> Result<()> {
        Ok(())
    }
}
