import base64
import datetime
from email.message import EmailMessage

import pytest
from reading.samples import FILES, RAMP, blocks_of, document_of, sentences_of, skipped_in, written

from gistkit.reading import read_files

BODY = " ".join(RAMP)


def message(body=BODY, subject="Ramp", day=3, **options):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "office@example.com", subject
    mail["Date"] = f"{day} Feb 2024 23:30:00 -0500"
    mail.set_content(body, **options)
    return mail


@pytest.fixture
def save(tmp_path):
    return lambda mail: written(tmp_path / "a.eml", bytes(mail))


@pytest.mark.parametrize("cte", ["8bit", "quoted-printable", "base64"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
@pytest.mark.parametrize("subtype", ["plain", "html"])
def test_the_body_is_decoded(save, cte, charset, subtype):
    assert sentences_of(save(message(cte=cte, charset=charset, subtype=subtype))) == RAMP


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-1", "cp1252", "“It costs €5,” she said."),
        ("gb2312", "gbk", "朱镕基到了。"),
        ("us-ascii", "utf-8", "“It costs €5,” she said."),
    ],
)
def test_a_charset_is_read_as_mail_programs_read_it(save, label, codec, text):
    head = f"Content-Type: text/plain; charset={label}\n\n".encode()
    assert document_of(save(head + text.encode(codec))).text == text


def test_the_date_and_subject_are_the_document_s(save):
    document = document_of(save(message(subject="Zürich's ramp")))
    assert (document.date, document.title, document.kind) == (
        datetime.date(2024, 2, 3),
        "Zürich's ramp",
        "thread",
    )


def test_an_answer_says_who_wrote_it_and_when(save):
    mail = message("Yes.\n\n> Shut?", "Zürich")
    mail["In-Reply-To"] = "<1@example.com>"
    document = document_of(save(mail))
    assert blocks_of(document) == [("text", "Yes.\n\n> Shut?")]
    assert (document.message.sender, document.message.sent.isoformat(), document.message.subject) == (
        "office@example.com",
        "2024-02-03T23:30:00-05:00",
        "Zürich",
    )


@pytest.mark.parametrize("sender", ["=?utf-8?q?Zo=C3=AB?= <z@example.com>", "Zoë <z@example.com>", "Zoë <z@"])
def test_a_sender_s_name_is_decoded(save, sender):
    assert document_of(save(f"From: {sender}\nSubject: RE: a\n\nYes.".encode())).message.sender.startswith(
        "Zoë <"
    )


@pytest.mark.parametrize("header", ["Date: soon", "Content-Type: text/plain; charset=no-such"])
def test_a_wrong_or_missing_header_loses_no_text(save, header):
    assert sentences_of(save(f"{header}\n\n{BODY}".encode())) == RAMP


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_message_saved_by_an_editor(save, encoding):
    assert sentences_of(save((FILES / "mail.eml").read_text().encode(encoding))) == RAMP


@pytest.mark.parametrize("ending", [b"\r", b"\r\n", b" \t\n"])
@pytest.mark.parametrize(("name", "start"), [("a.eml", b""), ("a.mbox", b"From a@example.com\n")])
def test_line_ends_do_not_break_a_quoted_printable_word(tmp_path, ending, name, start):
    data = (start + (FILES / "mail.eml").read_bytes()).replace(b"\r\n", b"\n")
    data = data.replace(b"=\n", b"=" + ending) if ending.startswith(b" ") else data.replace(b"\n", ending)
    assert document_of(written(tmp_path / name, data)).text.endswith(BODY)


def test_html_mail_keeps_its_quotations_marked_and_drops_what_is_hidden(save):
    html = "<style>p{}</style><div style='display: none'>Preview</div>"
    html += "Yes.<div class='gmail_signature'><p>Ann</p></div><blockquote>Shut?<br>Bo</blockquote>"
    assert blocks_of(document_of(save(message(html, subtype="html"))), "depth") == [
        ("paragraph", "Yes.", 0),
        ("signature", "Ann", 0),
        ("paragraph", "Shut?\nBo", 1),
    ]


def test_a_plain_form_that_is_only_a_stub_gives_way_to_the_html(save):
    mail = message("See the HTML form.")
    mail.add_alternative(f"<p>{BODY}</p>", subtype="html")
    assert sentences_of(save(mail)) == RAMP


def test_flowed_lines_are_joined(save):
    head = b"Content-Type: text/plain; format=flowed; delsp=yes\n\n"
    assert (
        document_of(save(head + b"It sh \nut on  \nMonday.\n-- \nAnn")).text == "It shut on Monday.\n-- \nAnn"
    )


def test_attachments_are_named_and_a_forwarded_message_is_read(save):
    mail = message("See below.")
    mail.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="plän.pdf")
    mail.add_attachment("Notes.", filename="notes.txt")
    mail.add_attachment(message(subject="First"))
    documents = read_files(save(mail)).documents
    assert [one.text for one in documents] == ["See below.", BODY]
    assert skipped_in(save(mail)) == ["the attachment plän.pdf", "the attachment notes.txt"]


def test_a_message_of_nothing_but_an_attachment_names_it(save):
    mail = message("")
    mail.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="plan.pdf")
    with pytest.raises(ValueError, match=r"a\.eml is empty.*plan\.pdf"):
        read_files(save(mail))


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_a_mailbox_gives_a_document_a_message(tmp_path, newline):
    bare = message("", day=4)
    bare.add_attachment(b"x", maintype="image", subtype="png", filename="ramp.png")
    mails = [message("It shut.\n>From May.\n\nFrom June too."), bare, message("It opens.", "Re: Ramp", 5)]
    box = b"".join(
        b"From office@example.com Sat Feb  3 10:00:00 2024\n" + bytes(mail) + b"\n" for mail in mails
    )
    path = written(tmp_path / "a.mbox", box.replace(b"\n", newline))
    assert [(one.date.day, one.title, one.text) for one in read_files(path).documents] == [
        (3, "Ramp", "It shut.\nFrom May.\n\nFrom June too."),
        (5, "Re: Ramp", "It opens."),
    ]
    assert skipped_in(path) == ["the attachment ramp.png of message 2"]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("大桥周二封闭，".encode() + b"\xff" + "请绕行。".encode(), "大桥周二封闭，ÿ请绕行。"),
        ("The café costs €5".encode() + b" \x96 or so.", "The café costs €5 – or so."),
        (BODY.encode("cp1252"), BODY),
    ],
)
def test_a_stray_byte_garbles_nothing_else(save, body, text):
    assert document_of(save(b"Content-Type: text/plain; charset=UTF-8\n\n" + body)).text == text


def test_flowed_quotations_are_joined_and_a_stuffed_sign_is_no_quotation(save):
    body = b" >50% of \nstaff.\n> It \n> shut.\n>> Or \n> not.\n From May."
    text = document_of(save(b"Content-Type: text/plain; format=flowed\n\n" + body)).text
    assert text == " >50% of staff.\n> It shut.\n>> Or \n> not.\nFrom May."


def test_the_form_that_strikes_text_out_is_the_one_read(save):
    mail = message("It costs $97,500.")
    mail.add_alternative("<p>It costs $<s>9</s>7,500.</p>", subtype="html")
    assert sentences_of(save(mail)) == ["It costs $7,500."]


@pytest.mark.parametrize("kind", ["message/rfc822", "application/octet-stream; name=a.eml"])
def test_a_forwarded_message_in_base64(save, kind):
    inner = base64.encodebytes(bytes(message(subject="First"))).decode()
    head = "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nSee below.\n--b\n"
    mail = f"{head}Content-Type: {kind}\nContent-Transfer-Encoding: base64\n\n{inner}--b--\n"
    documents = read_files(save(mail.encode())).documents
    assert [(one.title, one.text) for one in documents] == [(None, "See below."), ("First", BODY)]


@pytest.mark.parametrize("name", ["Inbox.mbox/mbox", "Inbox", "Local.sbd/2024.Board"])
@pytest.mark.parametrize(
    "start", ["From - Sat Feb 03 10:00:00 2024", "From ", "From 17@xxx Sat Feb 03 10:00:00 +0000 2024"]
)
def test_a_mailbox_as_mail_programs_keep_it(tmp_path, name, start):
    body = "Plan.\n\nFrom Monday we shut at six\nNote: not on Fridays."
    mails = [("0001", body), ("0009", "Deleted."), ("0000", "Fine.")]
    (tmp_path / name).parent.mkdir(exist_ok=True)
    written(
        tmp_path / name, "".join(f"{start}\nX-Mozilla-Status: {flags}\n\n{text}\n\n" for flags, text in mails)
    )
    for path in (tmp_path / name, tmp_path):
        assert [one.text for one in read_files(path).documents] == [body, "Fine."]
        assert skipped_in(path) == ["message 2"]
