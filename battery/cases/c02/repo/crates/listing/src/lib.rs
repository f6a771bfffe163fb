mod bale;

pub use bale::Bale;

pub fn list(file: &str, sold: &[&str]) -> String {
    let bales: Vec<String> = file
        .lines()
        .filter_map(intake::parse)
        .map(Bale::from)
        .filter(|bale| !sold.contains(&bale.lot.as_str()))
        .map(|bale| bale.json())
        .collect();
    format!("[{}]", bales.join(","))
}
