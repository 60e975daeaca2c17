//! Reads and grades a commit message without a repository.

use git_scars::Grade;

const MESSAGE: &str = "Retry on 429 only

Warn: other 4xx answers are permanent
Record-Id: r-4b7e21
Provenance: authored
";

fn main() {
    println!("git sees {} trailers", git_scars::protocol::parse(MESSAGE).trailers.len());
    for (author, expected) in
        [("maintainer@example.com", Grade::Directive), ("visitor@example.com", Grade::Claim)]
    {
        for record in
            git_scars::protocol::grade(MESSAGE, author, &["maintainer@example.com"], chrono::Utc::now())
        {
            println!("from {author}, {} is a {}", record.record_id, record.grade);
            assert_eq!(record.grade, expected);
        }
    }
}
