//! Line charts as SVG, through plotters.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{Error, Result};

const FONT: &str = "system-ui, sans-serif";
const LABEL_PIXELS: u32 = 84;
/// The first and last labels are centred on the edges of the plot.
const HALF_A_LABEL: u32 = 42;
const MARKED_POINTS: usize = 31;

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Drawing {
    pub svg: String,
    pub width: u32,
    /// Where each point is, in pixels from the left.
    pub xs: Vec<i32>,
    /// The colour of each line, hidden ones too.
    pub colours: Vec<String>,
}

/// Each line has a mark of its own, so that none depends on its colour.
#[derive(Clone, Copy)]
pub(crate) enum Marker {
    GreenDot,
    OrangeTriangle,
    PinkSquare,
    VioletCross,
    GreyDashes,
    BlueSquare,
}

impl Marker {
    fn colour(self, theme: Theme) -> RGBColor {
        let [light, dark] = match self {
            Self::GreenDot => [RGBColor(9, 146, 104), RGBColor(56, 217, 169)],
            Self::OrangeTriangle => [RGBColor(232, 89, 12), RGBColor(255, 169, 77)],
            Self::PinkSquare => [RGBColor(166, 30, 77), RGBColor(247, 131, 172)],
            Self::VioletCross => [RGBColor(112, 72, 232), RGBColor(177, 151, 252)],
            Self::GreyDashes => [RGBColor(95, 103, 116), RGBColor(154, 161, 174)],
            Self::BlueSquare => [RGBColor(59, 91, 219), RGBColor(116, 143, 252)],
        };
        if theme == Theme::Light { light } else { dark }
    }
}

pub(crate) struct Line {
    pub name: &'static str,
    pub marker: Marker,
    pub hidden: bool,
    pub values: Vec<i64>,
}

pub(crate) struct Canvas<'a> {
    pub theme: Theme,
    pub size: (u32, u32),
    /// With one, the chart stands alone and has a legend too.
    pub title: Option<&'a str>,
    pub labels: Vec<String>,
}

impl Canvas<'_> {
    pub fn draw(&self, lines: &[Line]) -> Result<Drawing> {
        let mut svg = String::new();
        let xs = self
            .plot(&mut svg, lines)
            .map_err(|error| Error::conflict(format!("The chart could not be drawn: {error}")))?;
        let hex = |RGBColor(r, g, b)| format!("#{r:02x}{g:02x}{b:02x}");
        Ok(Drawing {
            svg,
            width: self.size.0,
            xs,
            colours: lines.iter().map(|line| hex(line.marker.colour(self.theme))).collect(),
        })
    }

    fn plot(
        &self,
        svg: &mut String,
        lines: &[Line],
    ) -> Result<Vec<i32>, Box<dyn std::error::Error>> {
        let (ground, grid) = match self.theme {
            Theme::Light => (WHITE, RGBColor(227, 230, 235)),
            Theme::Dark => (RGBColor(27, 30, 37), RGBColor(47, 52, 62)),
        };
        let text = (FONT, 14).into_font().color(&Marker::GreyDashes.colour(self.theme));
        let area = SVGBackend::with_string(svg, self.size).into_drawing_area();
        area.fill(&ground)?;
        let shown = || lines.iter().filter(|line| !line.hidden);
        let highest = shown().flat_map(|line| &line.values).copied().max().unwrap_or(0).max(4);
        let last = self.labels.len() as i32 - 1;
        let mut chart = ChartBuilder::on(&area)
            .margin_top(if self.title.is_some() { 68 } else { 10 })
            .margin_right(HALF_A_LABEL)
            .x_label_area_size(26)
            .y_label_area_size(HALF_A_LABEL.max(26 + 7 * highest.ilog10()))
            .build_cartesian_2d(0..last, 0..highest + highest / 10 + 1)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh()
            .disable_x_axis()
            .x_labels(2)
            .y_labels(5)
            .max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .bold_line_style(grid);
        mesh.axis_style(TRANSPARENT).label_style(text.clone()).draw()?;

        let xs: Vec<_> = (0..=last).map(|index| chart.backend_coord(&(index, 0)).0).collect();
        // Counted back from the newest, so that the present always has its label.
        let step = (self.labels.len() as u32 * LABEL_PIXELS).div_ceil(self.size.0) as usize;
        for (x, label) in xs.iter().zip(&self.labels).rev().step_by(step) {
            area.draw_text(
                label,
                &text.pos(Pos::new(HPos::Center, VPos::Bottom)),
                (*x, self.size.1 as i32 - 4),
            )?;
        }
        for line in shown().rev() {
            let colour = line.marker.colour(self.theme);
            let points = || (0..).zip(line.values.iter().copied());
            match line.marker {
                Marker::GreyDashes => chart.draw_series(DashedLineSeries::new(
                    points(),
                    5,
                    4,
                    colour.stroke_width(2),
                ))?,
                _ => chart.draw_series(LineSeries::new(points(), colour.stroke_width(2)))?,
            };
            let marked =
                points().filter(|(_, value)| *value > 0 || line.values.len() <= MARKED_POINTS);
            for point in marked {
                mark(&area, line.marker, colour, chart.backend_coord(&point))?;
            }
        }
        if let Some(title) = self.title {
            area.draw_text(
                title,
                &(FONT, 20).into_font().color(&Marker::GreyDashes.colour(self.theme)),
                (16, 12),
            )?;
            for (x, line) in (16..).step_by(180).zip(shown()) {
                let colour = line.marker.colour(self.theme);
                area.draw(&PathElement::new([(x, 47), (x + 20, 47)], colour.stroke_width(2)))?;
                mark(&area, line.marker, colour, (x + 10, 47))?;
                area.draw_text(
                    line.name,
                    &text.pos(Pos::new(HPos::Left, VPos::Center)),
                    (x + 26, 47),
                )?;
            }
        }
        area.present()?;
        Ok(xs)
    }
}

fn mark(
    area: &DrawingArea<SVGBackend, plotters::coord::Shift>,
    marker: Marker,
    colour: RGBColor,
    (x, y): (i32, i32),
) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
    match marker {
        Marker::GreenDot => area.draw(&Circle::new((x, y), 3, colour.filled())),
        Marker::OrangeTriangle => area.draw(&TriangleMarker::new((x, y), 5, colour.filled())),
        Marker::PinkSquare | Marker::BlueSquare => {
            area.draw(&Rectangle::new([(x - 3, y - 3), (x + 3, y + 3)], colour.filled()))
        }
        Marker::VioletCross => area.draw(&Cross::new((x, y), 3, colour.stroke_width(2))),
        Marker::GreyDashes => Ok(()),
    }
}
