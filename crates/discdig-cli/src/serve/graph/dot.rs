//! Reads the vertices, edges and labels of a Graphviz graph, as views write them.

use std::collections::HashMap;

#[derive(Debug, PartialEq)]
pub struct Vertex {
    pub id: String,
    pub label: String,
}

#[derive(Debug, Default, PartialEq)]
pub struct Graph {
    pub vertices: Vec<Vertex>,
    /// From and to, as indexes of `vertices`, and the edge's label.
    pub edges: Vec<(usize, usize, String)>,
    indexes: HashMap<String, usize>,
}

#[derive(PartialEq)]
enum Token {
    Name(String),
    Mark(char),
}

fn tokens(text: &str) -> Vec<Token> {
    let is_in_name = |character: &char| character.is_alphanumeric() || "_.".contains(*character);
    let (mut characters, mut tokens) = (text.chars().peekable(), Vec::new());
    while let Some(first) = characters.next() {
        let mut name = String::new();
        match first {
            '"' => {
                while let Some(character) = characters.next().filter(|&character| character != '"') {
                    name.extend(match character {
                        '\\' => characters
                            .next()
                            .map(|escaped| if "nlr".contains(escaped) { '\n' } else { escaped }),
                        plain => Some(plain),
                    });
                }
            }
            _ if is_in_name(&first) => {
                name.extend(
                    std::iter::once(first).chain(std::iter::from_fn(|| characters.next_if(is_in_name))),
                );
            }
            '/' => {
                characters.find(|&character| character == '\n');
                continue;
            }
            _ => {
                tokens.extend("{}[];=>".contains(first).then_some(Token::Mark(first)));
                continue;
            }
        }
        tokens.push(Token::Name(name));
    }
    tokens
}

impl Graph {
    /// Statements must end in `;`. Subgraphs are flattened, and every attribute but `label` is passed over.
    pub fn parse(text: &str) -> Self {
        let mut graph = Self::default();
        for statement in tokens(text).split_inclusive(|token| matches!(token, Token::Mark(';' | '{' | '}'))) {
            let head =
                statement.split(|token| matches!(token, Token::Mark('[' | ';'))).next().unwrap_or_default();
            let label = statement.windows(3).find_map(|attribute| match attribute {
                [Token::Name(key), Token::Mark('='), Token::Name(value)] if key == "label" => {
                    Some(value.trim_end())
                }
                _ => None,
            });
            match head {
                [Token::Name(id)] if !["node", "edge", "graph"].contains(&&**id) => {
                    let index = graph.vertex(id);
                    label.into_iter().for_each(|label| graph.vertices[index].label = label.to_owned());
                }
                _ => head.windows(3).for_each(|step| {
                    if let [Token::Name(from), Token::Mark('>'), Token::Name(to)] = step {
                        let edge =
                            (graph.vertex(from), graph.vertex(to), label.unwrap_or_default().to_owned());
                        graph.edges.push(edge);
                    }
                }),
            }
        }
        graph
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.indexes.get(id).copied()
    }

    fn vertex(&mut self, id: &str) -> usize {
        *self.indexes.entry(id.to_owned()).or_insert_with(|| {
            self.vertices.push(Vertex { id: id.to_owned(), label: id.to_owned() });
            self.vertices.len() - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_and_edges_are_read_and_defaults_are_not_vertices() {
        let graph = Graph::parse(
            r#"digraph g { rankdir=LR; node [shape=box];
               subgraph cluster_0 { label="outer"; "a;" [label="one\n\"two\"\l"]; }
               "a;" -> b -> c [label=yes, style=dashed]; }"#,
        );
        let labels: Vec<_> = graph.vertices.iter().map(|vertex| &*vertex.label).collect();
        assert_eq!(labels, ["one\n\"two\"", "b", "c"]);
        assert_eq!(graph.edges, [(0, 1, "yes".into()), (1, 2, "yes".into())]);
    }
}
