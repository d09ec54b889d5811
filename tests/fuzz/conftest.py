import pytest

from tests.fuzz.campaign import Campaign


@pytest.fixture
def campaign(request):
    campaign = Campaign(request.node.name)
    yield campaign
    print(f"\n{request.node.name}: {dict(campaign.tally)}")
