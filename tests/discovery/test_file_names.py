import pytest

from newkind.discovery.naming.file_names import name_by_files


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        (["pets/Red fox/IMG_{}.jpg", "pets\\猫\\{}.png"], ["Red fox", "猫"]),
        (["shop/great_dane_{}.jpg", "shop/pug-{}.jpg"], ["great dane", "pug"]),
        (["holiday/DSC0{}.JPG", "holiday/Screenshot 2027-01-0{}.png"], ["group 1", "group 2"]),
        (["2027/3fa{}c1de.jpg", ""], ["group 1", "group 2"]),
        (["owl/{}.jpg", "hen/{}.jpg"], ["owl 2", "hen"]),
    ],
)
def test_a_name_is_used_only_where_it_sets_a_group_apart(patterns, names):
    groups = [[pattern.format(number) for number in range(6)] for pattern in patterns]
    namings = name_by_files(groups, [path for group in groups for path in group], taken=["Owl"])
    assert [naming.name for naming in namings] == names
