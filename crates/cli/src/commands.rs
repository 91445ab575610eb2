//! What each command calls and prints.

mod experiments;
mod fetch;
mod finding;
mod gallery;
mod marking;
mod model_tables;
mod networks;
mod recognition;
mod train;

use anyhow::Result;
use clap::CommandFactory;
use experiment::{Contents, Output, PLANS};
use recognizer::Model;
use recognizer::facedata::Options;

pub use self::networks::fetch_if_missing as fetch_networks_if_missing;
pub use self::train::{Trained, Trainer};
use crate::args::{Cli, Command, RecipeFlags};
use crate::terminal::{Bar, Printing, note, print, print_sheets, remark};

pub fn run(
    Cli {
        command,
        format,
        threads,
    }: Cli,
) -> Result<u8> {
    if let Some(threads) = threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()?;
    }
    match command {
        Command::Reproduce {
            databases,
            out,
            keep,
            verbose,
        } => experiments::reproduce(
            &databases.folder(),
            &out,
            &keep,
            Printing { format, verbose },
        )?,
        Command::Fetch(fetch) => fetch::run(fetch)?,
        Command::Evaluate(comparison) => experiments::evaluate(&comparison, format)?,
        Command::Compare {
            sources,
            tests,
            out,
        } => experiments::compare(&sources, &tests, out.as_deref(), format)?,
        Command::Study(comparison) => experiments::study(&comparison, format)?,
        Command::Run {
            plan,
            databases,
            out,
            keep,
        } => experiments::run_plan(&plan, &databases.folder(), out.as_deref(), &keep, format)?,
        Command::Plan { name } => PLANS
            .iter()
            .filter(|plan| plan.0 == name)
            .try_for_each(|plan| print(plan.1))?,
        Command::Report {
            results,
            out,
            no_faces,
            verbose,
        } => experiments::redraw(
            &results,
            out.as_deref(),
            no_faces,
            Printing { format, verbose },
        )?,
        Command::Detect { images, draw } => finding::detect(&images, draw.as_deref(), format)?,
        Command::Locate { images, range } => finding::locate(&images, &range, format)?,
        Command::Prepare { data, out, recipe } => {
            let input = data.input(&recipe);
            let dataset = input.open()?;
            let output = Output::open(&out, Contents::Faces, &[input])?;
            remark(experiment::write_prepared(
                &dataset,
                &recipe.grid,
                &networks::for_grid(&recipe.grid, dataset.kind, None)?,
                output,
                &Bar::new(false),
            )?);
            note(&format!(
                "wrote {} faces; check them in {}",
                dataset.samples().len(),
                out.join("contact-sheet.png").display()
            ));
        }
        Command::Train(training) => train::run(&training, format)?,
        Command::Enroll {
            person,
            images,
            face,
            reading,
        } => gallery::enroll(&person, &images, face, &reading, format)?,
        Command::Remove {
            model,
            subject,
            image,
        } => gallery::remove(&model, subject.as_deref(), image.as_deref(), format)?,
        Command::Rename { person, to, merge } => gallery::rename(&person, &to, merge, format)?,
        Command::Identify {
            model,
            images,
            top,
            limit,
            reading,
        } => recognition::identify(
            &model,
            &images,
            &reading,
            top.get(),
            limit.strictness(),
            format,
        )?,
        Command::Verify {
            person,
            image,
            face,
            limit,
            reading,
        } => {
            let accepted =
                recognition::verify(&person, image, face, &reading, limit.strictness(), format)?;
            return Ok(u8::from(!accepted));
        }
        Command::Inspect(data) if Model::is_model(&data.data) => {
            if data.input(&RecipeFlags::default()).options != Options::default() {
                anyhow::bail!(
                    "{} is a model, which takes none of the options for data",
                    data.data.display()
                );
            }
            print_sheets(
                &model_tables::inspect_model(&recognition::load(&data.data)?),
                format,
            )?;
        }
        Command::Inspect(data) => {
            let dataset = data.input(&RecipeFlags::default()).open()?;
            let sheets = experiment::inspect_data(&dataset, &Bar::new(false))?;
            remark(&dataset.notes);
            print_sheets(&sheets, format)?;
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "halfface", &mut script);
            print(script)?;
        }
    }
    Ok(0)
}
