"""What a web process hands to Granian."""

from django.http import HttpResponse, StreamingHttpResponse

from tutor_site.processes import in_one_piece


def test_a_page_goes_whole_and_its_request_is_ended(transactional_db):
    response = HttpResponse("one ")
    response.write("two")
    assert in_one_piece(lambda *_: response, {}, None) == [b"one two"]
    assert response.closed


def test_a_download_is_neither_read_nor_ended_before_it_is_sent():
    response = StreamingHttpResponse(iter([b"one", b"two"]))
    sent = in_one_piece(lambda *_: response, {}, None)
    assert not response.closed
    assert list(sent) == [b"one", b"two"]
