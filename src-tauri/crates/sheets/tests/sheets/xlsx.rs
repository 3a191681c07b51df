//! The ways in which an xlsx may spell its parts and cells.

use crate::build::*;

fn read(xlsx: Xlsx) -> Vec<String> {
    lines("xlsx", xlsx.bytes()).unwrap()
}

#[test]
fn a_text_is_the_same_shared_or_inline_and_in_either_encoding() {
    for (item, expected) in [
        ("<t>Łódź &amp; <![CDATA[<b>]]></t>", "Łódź & <b>"),
        (r#"<r><rPr><b/></rPr><t xml:space="preserve">a </t></r> <r><t> b </t></r>"#, "a b"),
        (r#"<t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh><phoneticPr/>"#, "東京"),
        ("<t>a_x000D_b_x005F_x000A__xD83D__xDE00_</t>", "a\rb_x000A_😀"),
        ("<t>_x_x0041_ _x+041_ _x004é_ _x0041</t>", "_xA _x+041_ _x004é_ _x0041"),
    ] {
        let strings = &format!("<si/><si>{item}</si>");
        let rows = &format!(
            r#"<row><c t="s"><v>0</v></c><c t="s"><v> 1 </v></c><c t="inlineStr"><is>{item}</is></c></row>"#
        );
        for in_utf16 in [false, true] {
            let xlsx = Xlsx { strings, rows, in_utf16, ..Xlsx::default() };
            assert_eq!(read(xlsx), [format!("1: |{expected}|{expected}")]);
        }
    }
}

#[test]
fn cells_of_every_type_find_their_places_under_any_prefix() {
    let rows = r#"<x:dimension ref="1:3"/>
        <x:row><x:c><x:v> 1.5E2 </x:v></x:c><x:c r="C1" t="b"><x:v>1</x:v></x:c><x:c/>
        <x:c t="e"><x:v>#SPILL!</x:v></x:c></x:row>
        <x:row r="4"><x:c t="str"><x:f>A1</x:f><x:v> a_x000A_b</x:v></x:c></x:row>
        <x:row><x:c t="inlineStr"><x:v>007</x:v><x:is><x:t>007</x:t></x:is></x:c></x:row>"#;
    assert_eq!(
        read(Xlsx { rows, ..Xlsx::default() }),
        ["1: 150||TRUE||!#SPILL!", "4:  a\nb", "5: 007"]
    );
}

#[test]
fn a_cell_that_cannot_be_understood_is_not_guessed() {
    for cell in [
        r#"<c t="s"><v>1</v></c>"#,
        r#"<c t="s"><v>x</v></c>"#,
        r#"<c t="b"><v>2</v></c>"#,
        r#"<c t="x"><v>1</v></c>"#,
        r#"<c r="B"><v>1</v></c>"#,
        r#"<c s="1"><v>46471</v></c>"#,
    ] {
        let rows = &format!("<row>{cell}</row>");
        let xlsx = Xlsx { strings: "<si><t>a</t></si>", rows, ..Xlsx::default() };
        assert!(lines("xlsx", xlsx.bytes()).unwrap_err().to_string().contains("damaged"), "{cell}");
    }
}

#[test]
fn another_office_document_is_no_spreadsheet() {
    let main = links(&[("officeDocument", "main.xml")]);
    let bytes = zipped(&[("_rels/.rels", &main), ("main.xml", b"<w:document/>")]);
    assert!(lines("xlsx", bytes).unwrap_err().to_string().starts_with("it is not a spreadsheet"));
}

#[test]
fn a_strict_date_or_time_is_what_its_cell_shows() {
    let styles = r#"<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="22"/></cellXfs>"#;
    let (general, date, time) = (0, 1, 2);
    for (style, value, expected) in [
        (time, "08:59:59.9999999999968050", "09:00:00"),
        (time, "14:20:00.00000000000319500", "14:20:00"),
        (time, "1899-12-30T08:15:00", "08:15:00"),
        (time, "PT36H", "36:00:00"),
        (time, "2027-03-25T08:59:59.99999979045242400", "2027-03-25T09:00:00"),
        (date, "2027-03-24T23:59:59.9999997", "2027-03-25"),
        (date, "2027-03-25T08:24:00.000Z", "2027-03-25"),
        (date, "2027-03-25", "2027-03-25"),
        (general, "2027-03-25T08:24:00", "2027-03-25T08:24:00"),
    ] {
        let rows = &format!(r#"<row><c s="{style}" t="d"><v>{value}</v></c></row>"#);
        assert_eq!(read(Xlsx { styles, rows, ..Xlsx::default() }), [format!("1: {expected}")]);
    }
}
