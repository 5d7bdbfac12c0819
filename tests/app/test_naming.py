from app.naming import free_file, free_folder


def test_the_number_goes_before_a_files_suffix_and_at_the_end_of_a_folders_name(tmp_path):
    (tmp_path / "a.xml").touch()
    (tmp_path / "yard.v2-split").mkdir()
    assert free_file(tmp_path / "b.xml").name == "b.xml"
    assert free_file(tmp_path / "a.xml").name == "a (2).xml"
    assert free_folder(tmp_path / "yard.v2-split").name == "yard.v2-split (2)"
