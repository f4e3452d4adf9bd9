//! Plans as a PDF, a sheet to a page. A page grows to fit its sheet, so text is never scaled down.

use krilla::color::rgb::Color;
use krilla::geom::{PathBuilder, Point, Transform};
use krilla::metadata::Metadata;
use krilla::page::PageSettings;
use krilla::paint::{Fill, Stroke};
use krilla::surface::Surface;
use krilla::text::{Font, TextDirection};
use sparkwhy_report::{Bundle, human};

use crate::inert;
use crate::plan_layout::{self, BOX_WIDTH, FONT_SIZE, LINE_HEIGHT, PADDING, Placed, Room, Sheet};

const ROOM: Room = Room { across: 3, down: 12, argument_lines: 3 };
const POINTS_A_PIXEL: f32 = 0.75;
/// In pixels, like all else here.
const A4: (f32, f32) = (794.0, 1123.0);
const MARGIN: f32 = 48.0;
const HEAD: f32 = 76.0;
const HEADING_COLUMNS: usize = 86;

type Rgb = [u8; 3];
const INK: Rgb = [24, 28, 36];
const FAINT: Rgb = [90, 98, 112];
const RULE: Rgb = [160, 168, 180];
const PAPER: Rgb = [247, 248, 250];
const HEAT: Rgb = [226, 140, 30];
const BAD: Rgb = [196, 40, 48];
const BAD_PAPER: Rgb = [253, 236, 236];

struct Pen<'a, 'b> {
    surface: &'a mut Surface<'b>,
    fonts: &'a [Font; 2],
}

pub fn plans_as_pdf(bundle: &Bundle) -> Result<Vec<u8>, String> {
    let font =
        |data: &'static [u8]| Font::new(data.into(), 0).expect("the font is part of the program");
    let fonts = [font(dejavu::sans_mono::regular()), font(dejavu::sans_mono::bold())];
    let application = &bundle.report.application;
    let names = [&application.name, &application.id].into_iter().flatten().map(|name| inert(name));
    let title = names.collect::<Vec<_>>().join("  ");
    let mut document = krilla::Document::new();
    document.set_metadata(Metadata::new().title(format!("Execution plans of {title}")));
    let mut add_page = |heading: &str, sheet: Option<&Sheet>| {
        let (width, height) = sheet.map_or((0.0, 0.0), |sheet| (sheet.width, sheet.height));
        let size = (A4.0.max(width + 2.0 * MARGIN), A4.1.max(height + HEAD + 2.0 * MARGIN));
        let settings = PageSettings::from_wh(size.0 * POINTS_A_PIXEL, size.1 * POINTS_A_PIXEL);
        let mut page = document.start_page_with(settings.expect("a page is no smaller than A4"));
        let mut surface = page.surface();
        surface.push_transform(&Transform::from_scale(POINTS_A_PIXEL, POINTS_A_PIXEL));
        let mut pen = Pen { surface: &mut surface, fonts: &fonts };
        pen.text((MARGIN, MARGIN), &human::excerpt(&title, HEADING_COLUMNS), 13.0, FAINT, false);
        pen.text(
            (MARGIN, MARGIN + 22.0),
            &human::excerpt(heading, HEADING_COLUMNS),
            13.0,
            INK,
            true,
        );
        if let Some(sheet) = sheet {
            pen.text((MARGIN, MARGIN + 42.0), plan_layout::LEGEND, FONT_SIZE, FAINT, false);
            pen.surface
                .push_transform(&Transform::from_translate((size.0 - width) / 2.0, MARGIN + HEAD));
            sheet.edges().for_each(|edge| pen.path(&edge, None, Some((RULE, 1.2))));
            sheet.boxes.iter().for_each(|one| pen.operator(one, sheet.box_height));
            surface.pop();
        }
        surface.pop();
    };
    for plan in &bundle.plans {
        let sheets = plan_layout::sheets(plan, ROOM);
        for (sheet, number) in sheets.iter().zip(1..) {
            let part = if sheets.len() > 1 {
                format!("Part {number} of {}. ", sheets.len())
            } else {
                String::new()
            };
            add_page(&(part + &plan_layout::heading(plan)), Some(sheet));
        }
    }
    if bundle.plans.iter().all(|plan| plan.operators.is_empty()) {
        add_page("The application ran no SQL or DataFrame query, so it has no plan.", None);
    }
    document.finish().map_err(|error| format!("{error:?}"))
}

fn paint([red, green, blue]: Rgb) -> krilla::paint::Paint {
    Color::new(red, green, blue).into()
}

impl Pen<'_, '_> {
    fn operator(&mut self, one: &Placed, height: f32) {
        let is_blamed = one.operator.is_some_and(|operator| operator.blamed_for.is_some());
        let corners = |top: f32, width: f32| {
            let (left, right, bottom) = (one.x, one.x + width, one.y + height);
            [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
        };
        let (paper, rule) = if is_blamed { (BAD_PAPER, (BAD, 2.0)) } else { (PAPER, (RULE, 1.0)) };
        self.path(&corners(one.y, BOX_WIDTH), one.operator.map(|_| paper), Some(rule));
        self.path(&corners(one.y + height - 3.0, BOX_WIDTH * one.heat), Some(HEAT), None);
        let at = |line: usize| {
            (one.x + PADDING, one.y + PADDING + FONT_SIZE + line as f32 * LINE_HEIGHT)
        };
        self.text(at(0), &one.title, FONT_SIZE, if is_blamed { BAD } else { INK }, true);
        for (text, line) in one.arguments.iter().zip(1..) {
            self.text(at(line), text, FONT_SIZE, FAINT, false);
        }
        self.text(at(ROOM.argument_lines + 1), &one.numbers, FONT_SIZE, INK, false);
    }

    fn path(&mut self, points: &[(f32, f32)], fill: Option<Rgb>, stroke: Option<(Rgb, f32)>) {
        let mut builder = PathBuilder::new();
        builder.move_to(points[0].0, points[0].1);
        points[1..].iter().for_each(|(x, y)| builder.line_to(*x, *y));
        self.ink(fill, stroke);
        builder.finish().into_iter().for_each(|path| self.surface.draw_path(&path));
    }

    fn text(&mut self, (x, y): (f32, f32), text: &str, size: f32, colour: Rgb, is_bold: bool) {
        self.ink(Some(colour), None);
        let font = self.fonts[usize::from(is_bold)].clone();
        self.surface.draw_text(
            Point::from_xy(x, y),
            font,
            size,
            text,
            false,
            TextDirection::LeftToRight,
        );
    }

    fn ink(&mut self, fill: Option<Rgb>, stroke: Option<(Rgb, f32)>) {
        self.surface.set_fill(fill.map(|colour| Fill { paint: paint(colour), ..Fill::default() }));
        self.surface.set_stroke(stroke.map(|(colour, width)| Stroke {
            paint: paint(colour),
            width,
            ..Stroke::default()
        }));
    }
}
