//! One self-contained HTML file. The templates escape every string, and the page may load nothing.

mod blocks;
mod chart;
pub mod fleet;
mod page;

use maud::{DOCTYPE, Html, html};

use crate::document::{Block, Document, inert};
pub use page::page;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

impl Document {
    pub fn to_html(&self) -> String {
        let name = self.blocks.iter().find_map(|block| match block {
            Block::Title(spans) => Some(spans.first()?.0.as_str()),
            _ => None,
        });
        let body =
            html! { main.document { @for block in &self.blocks { (blocks::block(block)) } } };
        file(name.unwrap_or_default(), html! {}, body)
    }
}

fn file(name: &str, links: Html, body: Html) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { @if !name.is_empty() { (inert(name)) " · " } "sparkwhy" }
                style { (Html::from_already_escaped_const(include_str!("style.css"))) }
            }
            body {
                nav aria-label="Sections" {
                    strong { "sparkwhy" }
                    (links)
                    button #theme type="button" { "Light or dark" }
                }
                (body)
                script { (Html::from_already_escaped_const(include_str!("script.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}
