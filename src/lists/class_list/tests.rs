use super::*;
use crate::lists::table_file::parse;

fn read(text: &str, columns: &[&str]) -> String {
    let columns: Vec<String> = columns.iter().map(|&column| column.into()).collect();
    match ClassList::from_table(parse(text).unwrap(), &columns) {
        Ok(list) => list.people.into_iter().map(|one| one.written).collect::<Vec<_>>().join("|"),
        Err(error) => error.to_string(),
    }
}

const CANVAS: &str = "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7)\n,,,,,Manual Posting\n\
    \"  Points Possible\",,,,,5.00\n\"Oak, Di\",4,u4,doak,B,3\n\"Elm, Cy\",5,,celm,B,\n\
    \"Student, Test\",9,,f00d,B,\n";

#[test]
fn the_exports_of_course_systems_give_exactly_their_people() {
    assert_eq!(read(CANVAS, &[]), "Oak, Di|Elm, Cy");
    assert_eq!(read(CANVAS, &["sis login id"]), "doak|celm");
    for export in [
        "LastName,FirstName,ID,SIS Login ID\nPoints Possible,,,\nOak,Di,4,d\nElm,Cy,5,c\nStudent,Test,9,f",
        "\"First name\",Surname,\"ID number\",\"Email address\"\nDi,Oak,,d@example.org\nCy,Elm,,c@example.org",
        "Identifier,\"Full name\",Status\nParticipant 1,Di Oak,\"No\nsubmission\"\nParticipant 2,Cy Elm,",
        "ID,SIS Login ID,Student\n4,d,Di Oak\n5,c,Cy Elm\n9,f,\"Student, Test\"",
        "Student,ID,SIS Login ID\nPuntos posibles,,\nDi Oak,4,d\nCy Elm,5,c\nDe prueba,9,0123456789abcdef0123456789abcdef01234567",
        "Surname,First name,Grade/10\nOak,Di,4\nElm,Cy,5\nOverall average,,4.5",
        "Vorname,Nachname,Gruppen\nDi,Oak,\nCy,Elm,",
        "Prénom;Nom;Groupes\nDi;Oak;\nCy;Elm;",
        "Nombre,Apellido(s),Grupos\nDi,Oak,\nCy,Elm,",
        "identifier,github_username,github_id,name\nDi Oak,,,\nCy Elm,celm,2,C",
        "github_username,roster_identifier,points_awarded\ndoak,Di Oak,1\nCy Elm,,0",
    ] {
        assert_eq!(read(export, &[]), "Di Oak|Cy Elm", "{export}");
    }
}

#[test]
fn other_lists_give_their_people() {
    for list in [
        "Di Oak\nCy Elm",
        "User name;\nDi Oak;\nCy Elm;",
        "Year 9\n\nStudents\nDi Oak\nCy Elm",
        "Seat,Student\n1,Di Oak\n2,Cy Elm",
        "Name,Surname,Role\nDi,Oak,Student\nCy,Elm,Student",
        "\"Di\nOak\"\nCy Elm",
        ",Di Oak\n,Cy Elm",
        "CS101 Fall 2026\n\nDi Oak\nCy Elm",
        "Those who came:\nDi Oak\nCy Elm",
        "CS101 Fall 2026\nRoom 4\n\nDi Oak\nCy Elm",
        "Hill School\nMs Ash\nStudents\nMonday, early\nName\nDi Oak\nCy Elm",
        "Class,4b\nTeacher:,Ms Ash\n#made by hand, twice\nid,name\n1,Di Oak\n#N/A,Cy Elm",
        "Name\nDi Oak\nCy Elm\nTotal",
        "Di Oak\nSubtotal 1\nCy Elm\nTotal students: 2",
        "id,name\n1,Di Oak\n2,Cy Elm\nTotal,2\nAverage,",
        "Name,Sec\nDi Oak,1\nName,Sec\nCy Elm,2\nTotal,2",
    ] {
        assert_eq!(read(list, &[]), "Di Oak|Cy Elm", "{list}");
    }
    assert_eq!(read("Oak,Di,Student\nElm,Cy,Teacher", &["2", "1"]), "Di Oak|Cy Elm");
    assert_eq!(read("Nimi;Luokka\nDi Oak;9\nCy Elm;9", &["nimi"]), "Di Oak|Cy Elm");
    assert_eq!(read("Nimi;Luokka\nDi Oak;9\nCy Elm;9", &["1"]), "Di Oak|Cy Elm");
    assert_eq!(read("Team 1\n\nTeam 2", &[]), "Team 1|Team 2");
}

#[test]
fn nobody_is_dropped_for_standing_above_a_word_like_a_heading() {
    for list in ["di\ncy\nstudent\nal", "Di Oak\n\nStudents\nCy Elm", "Di Oak,A\nStudent,B\nCy,B"] {
        assert!(read(list, &["1"]).contains("line 1 above it looks like a person"), "{list}");
    }
    assert_eq!(read("Name\ndi\nstudent\nal", &[]), "di|student|al");
}

#[test]
fn a_person_is_not_taken_for_a_sum_or_a_heading() {
    assert_eq!(read("Total Recall\ntotal2", &[]), "Total Recall|total2");
    assert_eq!(read("Level,Name\nAverage,Di Oak", &[]), "Di Oak");
    assert_eq!(read("Student,Di\nStudent,Cy", &["2"]), "Di|Cy");
}

#[test]
fn what_would_give_wrong_names_is_refused_with_its_line() {
    let far_down = "Di Oak\n".repeat(MAX_TITLE_ROWS + 1) + "Name\nCy Elm";
    for (list, cause) in [
        ("1. Di Oak\n2. Cy Elm", "line 1: \"1. Di Oak\" contains more than a name"),
        ("- Di Oak\n- Cy Elm", "line 1: \"- Di Oak\" contains more than a name"),
        ("Di Oak\nCy Elm <cy@example.org>", "line 2: "),
        ("Di Oak,1\nName,id\nCy Elm,2", "line 1 above it looks like a person"),
        (&far_down, "line 12 (\"Name\") is a heading"),
    ] {
        assert!(read(list, &[]).contains(cause), "{list}: {}", read(list, &[]));
    }
}

#[test]
fn a_guess_is_refused_with_the_columns() {
    for list in [
        "Di Oak,Student\nCy Elm,Teacher",
        "Di Oak,Student\nCy Elm,Student",
        "Student,Di Oak\nTeacher,Cy Elm",
        "Di Oak,Student\nCy Elm,Visitor",
        "Di Oak,Student",
        "Email,Who\nd@example.org,Di Oak",
        "Name,Name\nDi Oak,x",
        "Name\nDi Oak\nElm, Cy",
        "Name,Group\nDi Oak,1\n,2",
    ] {
        let refusal = read(list, &[]);
        assert!(refusal.contains("--column") && refusal.contains("Di Oak"), "{list}: {refusal}");
    }
    assert!(read(CANVAS, &["7"]).contains("no column \"7\""));
    assert!(read(CANVAS, &["Email"]).contains("4  SIS Login ID: doak | celm"));
}
